/* Finding the files that an archive lacks.
 *
 * An archive that was packed from a list of files, or merged from parts, has no entry that says
 * which folder it stands for. If one part is missing, a whole subfolder may have no entry at all.
 * So everything below the deepest folder that holds all entries is taken to belong to it. */
#include "tools/ridgez/archive/missing.h"

#include "tools/common/message.h"
#include "tools/common/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Whether some entry's name begins with the text or, with `whole`, equals it. */
static bool has_entry(const selection *all, const char *text, bool whole)
{
    size_t length = strlen(text) + whole;
    for (size_t low = 0, high = all->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strncmp(all->entries[middle].name, text, length);
        if (order == 0)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

typedef enum {
    IGNORED, /* it is excluded, or the archive itself */
    ARCHIVED_FOLDER,
    ARCHIVED_FILE,
    UNKNOWN
} standing;

/* `name` ends in a slash, which this cuts off. */
static standing judge(const new_file_search *search, char *name, const struct stat *status)
{
    bool holds_entries = has_entry(search->all, name, false);
    name[strlen(name) - 1] = 0;
    if (is_excluded(search->names, name) || rdz_same_file(status, &search->archive))
        return IGNORED;
    if (holds_entries)
        return ARCHIVED_FOLDER;
    return has_entry(search->all, name, true) ? ARCHIVED_FILE : UNKNOWN;
}

typedef struct {
    new_file_search *search;
    const char *folder; /* its name in the archive: empty, or with its slash */
    size_t path_length; /* of its path on the disk, with its slash */
} folder_walk;

static walk_answer look_for_new(void *context, const walk_entry *found)
{
    const folder_walk *walk = context;
    if (!found->parent)
        return WALK_GO_ON;
    char *name = format_text("%s%s/", walk->folder, found->path + walk->path_length);
    if (!name)
        return WALK_FAILED;
    standing verdict = judge(walk->search, name, &found->status);
    if (verdict == UNKNOWN)
        session_keep_event(walk->search->work, RIDGEZ_EVENT_NEW, name, NULL);
    free(name);
    /* A link is followed only if pack has followed it. */
    bool enters = found->is_link ? verdict == ARCHIVED_FOLDER : verdict != IGNORED;
    return enters ? WALK_GO_ON : WALK_SKIP;
}

static bool search_folder(new_file_search *search, const char *folder)
{
    char *path = path_join(search->top, *folder ? folder : "./");
    if (!path)
        return false;
    folder_walk walk = {search, folder, strlen(path)};
    bool done = !is_folder(path) || walk_tree(path, look_for_new, &walk);
    free(path);
    return done;
}

/* Counts the unknown names in a folder that is not archived. One that may not be listed is no
 * failure, since nothing in it was to be compared. */
static bool count_others(new_file_search *search, const char *folder)
{
    char *path = path_join(search->top, *folder ? folder : "./");
    if (!path)
        return false;
    DIR *listing = opendir(path);
    bool done = listing || errno == EACCES || errno == ENOENT || errno == ENOTDIR ||
                fail_errno(path, "cannot read the folder");
    for (const struct dirent *child; done && listing && (child = readdir(listing));) {
        if (strcmp(child->d_name, ".") == 0 || strcmp(child->d_name, "..") == 0)
            continue;
        struct stat status;
        if (fstatat(dirfd(listing), child->d_name, &status, 0) != 0)
            status = (struct stat){0};
        char *name = format_text("%s%s/", folder, child->d_name);
        done = name != NULL;
        search->not_compared += done && judge(search, name, &status) == UNKNOWN;
        free(name);
    }
    if (listing)
        closedir(listing);
    free(path);
    return done;
}

/* The length of the deepest folder that holds all entries. They are sorted, so it is that of the
 * first and the last. */
static size_t common_folder_length(const selection *all)
{
    const char *first = all->entries[0].name, *last = all->entries[all->count - 1].name;
    size_t length = 0;
    for (size_t i = 0; first[i] && first[i] == last[i]; i++)
        if (first[i] == '/')
            length = i + 1;
    return length;
}

/* For entries that have no folder in common: each folder of the top that holds some is searched. */
static bool search_top_folders(new_file_search *search)
{
    char folder[RIDGEZ_MAX_NAME + 1] = "";
    bool done = true;
    for (size_t i = 0; i < search->all->count; i++) {
        const char *name = search->all->entries[i].name, *slash = strchr(name, '/');
        if (!slash || (*folder && strncmp(name, folder, strlen(folder)) == 0))
            continue;
        snprintf(folder, sizeof folder, "%.*s", (int)(slash + 1 - name), name);
        done &= search_folder(search, folder);
    }
    return done;
}

bool find_new_files(new_file_search *search)
{
    const selection *all = search->all;
    if (has_entry(all, "./", true))
        return search_folder(search, "");
    bool done = count_others(search, "");
    size_t common = all->count ? common_folder_length(all) : 0;
    if (!common)
        return search_top_folders(search) && done;
    char folder[RIDGEZ_MAX_NAME + 1];
    const char *name = all->entries[0].name;
    for (size_t length = 1; length <= common; length++) {
        if (name[length - 1] != '/')
            continue;
        snprintf(folder, sizeof folder, "%.*s", (int)length, name);
        done &= length < common ? count_others(search, folder) : search_folder(search, folder);
    }
    return done;
}
