/* File names and folders. */
#include "tools/common/path.h"

#include "tools/common/message.h"

#include "lib/sys/array.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

char *path_join(const char *folder, const char *name)
{
    folder = folder ? folder : "";
    return format_text("%s%s%s", folder, *path_base(folder) ? "/" : "", name);
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int open_folder_of(int base, const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_base(path) - path), path);
    return openat(base, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool sync_and_close(int fd)
{
    if (fd < 0)
        return errno == EACCES; /* a folder may be writable and not readable */
    int cause = sync_to_disk(fd) == 0 ? 0 : errno;
    close(fd);
    errno = cause;
    /* File systems have several ways of saying that they do not sync folders. */
    return !cause || cause == EINVAL || cause == EBADF || cause == ENOTSUP || cause == ENOSYS;
}

bool ensure_folder(int base, const char *path)
{
    return mkdirat(base, path, 0777) == 0 ? sync_and_close(open_folder_of(base, path))
                                          : errno == EEXIST;
}

static bool make_folder(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return ensure_folder(AT_FDCWD, path) || fail_errno(path, "cannot create the folder");
    return S_ISDIR(status.st_mode) || fail(path, "cannot create the folder: a file has its name");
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
