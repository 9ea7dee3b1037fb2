/* Taking a path apart into its folder and its last part. */
#include "lib/sys/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *rdz_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool fits_path(int length)
{
    if (length < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

bool rdz_path_sibling(const char *path, const char *name, char result[PATH_MAX])
{
    int folder_length = (int)(rdz_path_base(path) - path);
    return fits_path(snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name));
}

bool rdz_resolve_folders(const char *path, char result[PATH_MAX])
{
    char folder[PATH_MAX], resolved[PATH_MAX];
    if (!rdz_path_sibling(path, ".", folder) || !realpath(folder, resolved))
        return false;
    const char *prefix = strcmp(resolved, "/") == 0 ? "" : resolved;
    return fits_path(snprintf(result, PATH_MAX, "%s/%s", prefix, rdz_path_base(path)));
}
