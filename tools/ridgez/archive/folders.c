/* The folders that unpack writes into. */
#include "tools/ridgez/archive/folders.h"

#include "lib/sys/io.h"
#include "lib/sys/publish.h"
#include "lib/sys/reach.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW)
#define ALL_RIGHTS 0777U

static unsigned kept_out_by(const folder_tree *tree, int fd)
{
    struct stat status;
    rdz_access folder;
    if (fstat(fd, &status) != 0)
        return 0;
    /* An access control list can only let more people in. */
    if (status.st_mode & S_IXOTH)
        return 0;
    rdz_access_of_file(fd, &status, &folder);
    return rdz_folder_guards(&folder, tree->group);
}

/* The archive's file may have changed its group since it was written, so we never give a file to
 * that group. If the group may see more or less than others, its rights apply only to a file that
 * belongs to it anyway. The right to write reveals nothing, and so may pass to any group. */
rdz_access folders_access_for(const folder_tree *tree, unsigned mode)
{
    const unsigned seeing = S_IROTH | S_IXOTH;
    bool group_is_special = (mode >> 3 & seeing) != (mode & seeing);
    return (rdz_access){.mode = (mode_t)mode,
                        .owner = (uid_t)-1,
                        .group = group_is_special ? tree->group : (gid_t)-1,
                        .keeps_ids = group_is_special};
}

/* As for a file, a file system that has no permissions is no failure. */
static void set_permissions(const folder_tree *tree, int fd, unsigned mode)
{
    rdz_access access = folders_access_for(tree, mode);
    rdz_access_give(fd, &access);
}

static void report_errno(const folder_tree *tree, const char *name, const char *action)
{
    int cause = errno;
    char *shown = path_join(tree->path, name);
    errno = cause;
    if (shown && (errno == ELOOP || errno == ENOTDIR || errno == EMLINK))
        fail(shown, "not written: one of its folders is a link or a file");
    else if (shown)
        fail_errno(shown, action);
    free(shown);
}

/* Opens the folder `name` within `parent`, and closes `parent`. Unless `mode` is 0, it first makes
 * the folder if there is none. */
static int step_into(int parent, const char *name, unsigned mode, bool *made)
{
    bool usable = true;
    *made = false;
    if (mode) {
        *made = mkdirat(parent, name, (mode_t)mode) == 0;
        usable = *made ? rdz_sync_folder_of(parent, name) == RIDGEZ_OK : errno == EEXIST;
    }
    int child = usable ? openat(parent, name, FOLDER_FLAGS) : -1;
    rdz_close(parent);
    return child;
}

/* Opens the folder that the name spells up to its last slash. It goes one folder at a time, since
 * opening the whole path would follow links. Missing folders are created, the last one with `mode`,
 * unless that is 0. `guarded` receives whom the folders above the entry keep out. */
static int walk(const folder_tree *tree, const char *name, unsigned mode, unsigned *guarded,
                bool *made)
{
    int fd = dup(tree->fd);
    *guarded = tree->guarded;
    *made = false;
    for (const char *slash = strchr(name, '/'); slash && fd >= 0; slash = strchr(name, '/')) {
        char part[RIDGEZ_MAX_NAME + 1];
        snprintf(part, sizeof part, "%.*s", (int)(slash - name), name);
        name = slash + 1;
        bool is_last = !strchr(name, '/');
        fd = step_into(fd, part, mode && !is_last ? ALL_RIGHTS : mode, made);
        bool is_above_entry = *name != 0;
        if (fd >= 0 && is_above_entry)
            *guarded |= kept_out_by(tree, fd);
    }
    return fd;
}

static void withhold(folder_tree *tree, ridgez_attributes *attributes, unsigned guarded)
{
    unsigned exposed = attributes->mode & (attributes->hidden | tree->hidden) & ~guarded;
    if (exposed && !atomic_exchange(&tree->warned, true))
        warning(tree->work->path, "files that came from a private folder are restored as private");
    attributes->mode &= ~exposed;
}

int folders_enter(folder_tree *tree, const char *name, ridgez_attributes *attributes)
{
    for (size_t i = 0; i < tree->too_open_count; i++) {
        const char *folder = tree->too_open[i].entry->name;
        if (strcmp(folder, "./") == 0 || strncmp(name, folder, strlen(folder)) == 0)
            attributes->hidden |= tree->too_open[i].attributes.hidden;
    }
    unsigned guarded;
    bool made;
    int fd = walk(tree, name, ALL_RIGHTS & ~attributes->hidden, &guarded, &made);
    if (fd < 0)
        report_errno(tree, name, "cannot create its folder");
    else
        withhold(tree, attributes, guarded);
    return fd;
}

/* A folder that is there already keeps its permissions and times. */
static bool make_folder(folder_tree *tree, const ridgez_entry *entry, bool made_top)
{
    ridgez_entry_info info;
    ridgez_status status = ridgez_archive_inspect(tree->work->archive, entry, &info);
    if (status) /* damage is reported later, when the entries are decoded */
        return status == RIDGEZ_ERROR_DAMAGED || fail_status(tree->work->path, status);
    unsigned guarded;
    bool made;
    bool top = strcmp(entry->name, "./") == 0;
    int fd = walk(tree, entry->name, S_IRWXU, &guarded, &made);
    if (fd < 0) {
        report_errno(tree, entry->name, "cannot create the folder");
        return false;
    }
    if (made || (top && made_top)) {
        withhold(tree, &info.attributes, guarded);
        tree->made[tree->made_count++] = (restored_folder){entry, info.attributes};
        set_permissions(tree, fd, info.attributes.mode | S_IRWXU);
        if (top)
            tree->guarded |= kept_out_by(tree, fd);
    } else if (info.attributes.hidden & ~(guarded | kept_out_by(tree, fd))) {
        tree->too_open[tree->too_open_count++] = (restored_folder){entry, info.attributes};
    }
    close(fd);
    return true;
}

/* Whom the archive's own place keeps out. On standard input it has no folders that we know of. */
static unsigned kept_from_archive(const session *work, const struct stat *archive, const char *top)
{
    bool is_file = work->route == ROUTE_FILE;
    rdz_access access;
    if (is_file)
        rdz_access_of_path(work->path, archive, &access);
    else
        rdz_access_of_file(STDIN_FILENO, archive, &access);
    /* One private file makes an archive private, so its permission bits say nothing of the rest.
     * But an ACL that shuts somebody out of an open archive was put there on purpose. */
    if (access.mode & ~rdz_access_least(&access) & S_IROTH)
        return S_IRWXG | S_IRWXO;
    return is_file ? ridgez_path_hidden(work->path, top) : 0;
}

bool folders_open(folder_tree *tree, const selection *chosen, bool *all_made)
{
    const char *top = tree->path ? tree->path : ".";
    struct stat archive;
    if (!session_stat(tree->work, &archive))
        return fail_errno(tree->work->path, NULL);
    tree->group = archive.st_gid;
    bool made_top = !is_folder(top);
    if (made_top && !make_folders(top))
        return false;
    size_t room = chosen->count - chosen->files + 1;
    tree->made = calloc(2 * room, sizeof *tree->made);
    tree->fd = tree->made ? open(top, FOLDER_FLAGS & ~O_NOFOLLOW) : -1;
    if (tree->fd < 0) {
        fail_errno(top, "cannot open the folder");
        free(tree->made);
        return false;
    }
    tree->too_open = tree->made + room;
    tree->guarded = rdz_path_guards(top, tree->group);
    tree->hidden = kept_from_archive(tree->work, &archive, top);
    *all_made = true;
    /* The top's entry goes first, wherever its name sorts. */
    for (int below = 0; below < 2; below++) {
        for (size_t i = 0; i < chosen->count; i++) {
            const ridgez_entry *entry = &chosen->entries[i];
            if (is_folder_entry(entry) && below == (strcmp(entry->name, "./") != 0))
                *all_made &=
                    check_safe_name(tree->work, entry->name) && make_folder(tree, entry, made_top);
        }
    }
    return true;
}

/* The deepest come first, since a folder's own permissions may shut its owner out. */
bool folders_close(folder_tree *tree)
{
    bool done = true;
    while (tree->made_count) {
        const restored_folder *folder = &tree->made[--tree->made_count];
        const ridgez_attributes *attributes = &folder->attributes;
        const struct timespec times[] = {
            {.tv_nsec = UTIME_OMIT}, {(time_t)attributes->seconds, (long)attributes->nanoseconds}};
        unsigned guarded;
        bool made;
        int fd = walk(tree, folder->entry->name, 0, &guarded, &made);
        if (fd < 0) {
            report_errno(tree, folder->entry->name, "cannot set its permissions");
            done = false;
            continue;
        }
        set_permissions(tree, fd, attributes->mode);
        futimens(fd, times);
        close(fd);
    }
    free(tree->made);
    close(tree->fd);
    return done;
}
