/* Who can reach a file. */
#include "tools/common/reach.h"

#include "tools/common/path.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return strncmp(folder, path, length) == 0 && (!path[length] || path[length] == '/');
}

/* The rights that a folder withholds from those who could use a file of this group. */
static mode_t withheld(const struct stat *folder, gid_t group)
{
    bool others_pass = folder->st_mode & S_IXOTH, members_pass = folder->st_mode & S_IXGRP;
    if (folder->st_gid == group)
        return (mode_t)((members_pass ? 0 : S_IRWXG) | (others_pass ? 0 : S_IRWXO));
    /* Anybody may be in the folder's group, or not. */
    return others_pass && members_pass ? 0 : S_IRWXG | S_IRWXO;
}

mode_t reachable_mode(const char *input, const struct stat *status, const char *output)
{
    const mode_t owner_only = status->st_mode & ~(mode_t)(S_IRWXG | S_IRWXO);
    char path[PATH_MAX], output_folder[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", (int)(path_base(output) - output), output);
    if (!realpath(path, output_folder) || !realpath(input, path))
        return owner_only;
    mode_t mode = status->st_mode;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = 0;
        if (holds(path, output_folder))
            break;
        struct stat folder;
        if (stat(path, &folder) != 0)
            return owner_only;
        mode &= ~withheld(&folder, status->st_gid);
    }
    return mode;
}
