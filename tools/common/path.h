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

/* Links are followed. */
bool is_folder(const char *path);

/* These two take a path relative to a descriptor, as openat does, and set errno if they fail. */

/* Makes a new name outlast a power cut, wherever its folder can be synced. */
bool sync_name(int base, const char *path);
/* Makes and syncs a folder, unless the name is taken. */
bool ensure_folder(int base, const char *path);

/* Like mkdir -p. Reports a failure. */
bool make_folders(const char *path);

typedef bool path_visitor(void *context, const char *path);

/* Visits the path of each thing in a folder, in the order of the names, with numbers by value.
 * Whether the folder could be read and every visit went well. */
bool visit_folder(const char *folder, path_visitor *visit, void *context);

#endif
