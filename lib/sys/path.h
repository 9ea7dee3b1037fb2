/* Taking a path apart into its folder and its last part. Each failure sets errno. */
#ifndef RDZ_SYS_PATH_H
#define RDZ_SYS_PATH_H

#include <limits.h>
#include <stdbool.h>

/* What follows the last slash. */
const char *rdz_path_base(const char *path);

/* The path of `name` in the folder that holds `path`. */
bool rdz_path_sibling(const char *path, const char *name, char result[PATH_MAX]);

/* As realpath, but the last part is kept as it is: it may be a link, and it need not exist. */
bool rdz_resolve_folders(const char *path, char result[PATH_MAX]);

#endif
