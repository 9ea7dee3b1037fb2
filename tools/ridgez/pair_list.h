/* A list of pairs of paths, a pair to a line. */
#ifndef TOOLS_RIDGEZ_PAIR_LIST_H
#define TOOLS_RIDGEZ_PAIR_LIST_H

#include "tools/common/path_list.h"

/* The paths come as X, Y, X, Y and so on. A tab, comma, semicolon or blanks part the two, and
 * either may be in quotes. Comments after # and a line of column names are skipped; if
 * those are Y and then X, the columns are taken so. */
bool pair_list_read(const char *file, path_list *list);

#endif
