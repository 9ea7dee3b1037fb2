/* File names and folders. */
#ifndef TOOLS_PATH_H
#define TOOLS_PATH_H

#include "lib/sys/identity.h"
#include "lib/sys/path.h"

/* Whether it is "-", which stands for standard input or output. */
bool path_is_standard(const char *path);

/* The last dot of the base name and what follows it, or the empty end of the path. */
const char *path_extension(const char *path);

/* The name within the folder, from malloc. A NULL folder adds nothing. */
char *path_join(const char *folder, const char *name);

/* Links are followed. */
bool is_folder(const char *path);

/* Like mkdir -p. Reports a failure. */
bool make_folders(const char *path);

#endif
