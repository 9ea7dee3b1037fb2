/* File names and folders. */
#ifndef TOOLS_PATH_H
#define TOOLS_PATH_H

#include <stdbool.h>
#include <sys/stat.h>

/* Whether it is "-", which stands for standard input or output. */
bool path_is_standard(const char *path);

/* What follows the last slash. */
const char *path_base(const char *path);

/* The last dot of the base name and what follows it, or the empty end of the path. */
const char *path_extension(const char *path);

/* The name within the folder, from malloc. A NULL folder adds nothing. */
char *path_join(const char *folder, const char *name);

/* Links are followed. */
bool is_folder(const char *path);

bool is_same_file(const struct stat *a, const struct stat *b);

/* These three set errno if they fail. A path is relative to a descriptor, as for openat. */

int open_folder_of(int base, const char *path);
/* Takes what open_folder_of gave, even -1. A folder that can never be synced is no failure. */
bool sync_and_close(int fd);
/* Makes and syncs a folder, unless the name is taken. */
bool ensure_folder(int base, const char *path);

/* Like mkdir -p. Reports a failure. */
bool make_folders(const char *path);

#endif
