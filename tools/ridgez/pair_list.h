/* A list of pairs of paths, a pair to a line. */
#ifndef TOOLS_RIDGEZ_PAIR_LIST_H
#define TOOLS_RIDGEZ_PAIR_LIST_H

#include "tools/common/path_list.h"

/* Gives the paths as X, Y, X, Y and so on. The file is CSV or separated by blanks, and may have
 * other columns. A header may name the columns x and y; without one, X comes first. Titles, and
 * lines that begin with #, are skipped. */
bool pair_list_read(const char *file, path_list *list);

#endif
