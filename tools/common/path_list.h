/* A list of paths, read from a file or "-". */
#ifndef TOOLS_PATH_LIST_H
#define TOOLS_PATH_LIST_H

#include "tools/common/input.h"
#include "tools/common/options.h"

typedef struct {
    operands paths;
    char *text;
} path_list;

/* Takes one path a line, with any line ending, in UTF-16 too if a byte order mark says so. Blank
 * lines are skipped, and blanks or quotes around a path are dropped unless a file has that very
 * name. With `nul_separated` every byte but NUL belongs to a path. */
bool path_list_read(const char *file, bool nul_separated, path_list *list);
void path_list_free(path_list *list);

/* Reads such a text, and ends each line with a NUL. Free the file even after a failure. */
bool read_lines(const char *path, input_file *file);

#endif
