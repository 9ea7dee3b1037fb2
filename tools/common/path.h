/* File names and folders. */
#ifndef TOOLS_PATH_H
#define TOOLS_PATH_H

#include <stdbool.h>

/* Whether it is "-", which stands for standard input or output. */
bool path_is_standard(const char *path);

/* What follows the last slash. */
const char *path_base(const char *path);

/* The last dot of the base name and what follows it, or the empty end of the path. */
const char *path_extension(const char *path);

/* Like mkdir -p. Reports a failure. */
bool make_folders(const char *path);

#endif
