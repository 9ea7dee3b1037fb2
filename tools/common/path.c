/* File names and folders. */
#include "tools/common/path.h"

#include "tools/common/message.h"
#include "tools/common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *base = path_base(path), *dot = strrchr(base, '.');
    return dot && dot != base ? dot : strchr(base, 0);
}

static bool make_folder(const char *path)
{
    struct stat status;
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    errno = cause;
    return fail_errno(path, "cannot create the folder");
}

bool make_folders(const char *path)
{
    char *partial = format_text("%s/", path);
    if (!partial)
        return false;
    bool made = true;
    for (char *slash = partial; made && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        made = make_folder(partial);
        *slash = '/';
    }
    free(partial);
    return made;
}
