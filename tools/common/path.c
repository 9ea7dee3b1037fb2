/* File names and folders. */
#include "tools/common/path.h"

#include "lib/sys/publish.h"
#include "tools/common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

bool path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *path_extension(const char *path)
{
    const char *base = rdz_path_base(path);
    const char *dot = strrchr(base, '.');
    return dot && dot != base ? dot : strchr(base, 0);
}

char *path_join(const char *folder, const char *name)
{
    folder = folder ? folder : "";
    return format_text("%s%s%s", folder, *rdz_path_base(folder) ? "/" : "", name);
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool make_folder(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (!S_ISDIR(status.st_mode))
            return fail(path, "cannot create the folder: a file of that name exists");
        return true;
    }
    bool exists;
    if (mkdirat(AT_FDCWD, path, S_IRWXU | S_IRWXG | S_IRWXO) == 0)
        exists = rdz_sync_folder_of(AT_FDCWD, path) == RIDGEZ_OK;
    else
        exists = errno == EEXIST; /* another process has just made it */
    return exists || fail_errno(path, "cannot create the folder");
}

bool make_folders(const char *path)
{
    char *partial = format_text("%s/", path);
    if (!partial)
        return false;
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        made = make_folder(partial);
        *slash = '/';
    }
    free(partial);
    return made;
}
