/* A list of pairs of paths, a pair to a line. */
#ifndef TOOLS_RIDGEZ_PAIR_LIST_H
#define TOOLS_RIDGEZ_PAIR_LIST_H

#include "tools/common/path_list.h"

/* The paths come as X, Y, X, Y and so on. The list is CSV, or parted by blanks, and may have other
 * columns. A header may name the columns x and y; without one, X comes first. Titles, and comments
 * after #, are skipped. */
bool pair_list_read(const char *file, path_list *list);

#endif
