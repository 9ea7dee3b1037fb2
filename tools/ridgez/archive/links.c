/* Finding whether the targets of links are stored, and reading the target of an entry. */
#include "tools/ridgez/archive/missing.h"

#include "lib/sys/identity.h"
#include "lib/sys/path.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINK_HINT                                                                                  \
    "; use --dereference to store the target, or --no-dereference to store only the link"

static bool is_link(const ridgez_source *source)
{
    struct stat status;
    return source->no_follow && lstat(source->path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* Whether the archive has an entry of this name that is not a link. */
static bool holds_data(ridgez_archive *archive, const char *name)
{
    ridgez_entry entry;
    ridgez_entry_info info;
    return archive && !ridgez_archive_find(archive, name, &entry) &&
           (ridgez_archive_inspect(archive, &entry, &info) || !info.link);
}

/* Cuts the last part off a path. What is left is empty or ends in a slash. */
static void cut_last_part(char *path)
{
    size_t length = strlen(path);
    if (length)
        length--;
    while (length && path[length - 1] != '/')
        length--;
    path[length] = 0;
}

/* Follows a link by one step. The result has no link among its folders, but may itself be one. */
static bool find_target(const char *link, char target[PATH_MAX])
{
    char text[PATH_MAX], joined[2 * PATH_MAX];
    ssize_t length = readlink(link, text, sizeof text);
    if (length <= 0 || length == sizeof text)
        return false;
    int folder_length = *text == '/' ? 0 : (int)(rdz_path_base(link) - link);
    snprintf(joined, sizeof joined, "%.*s%.*s", folder_length, link, (int)length, text);
    struct stat status;
    if (lstat(joined, &status) == 0 && S_ISLNK(status.st_mode))
        return rdz_resolve_folders(joined, target);
    return realpath(joined, target) != NULL;
}

/* On the disk, some steps lead from the link to its target: up to the first folder that holds both,
 * and then down. The same steps from the link's entry name give the name to look for. */
static bool is_target_archived(ridgez_archive *archive, const ridgez_source *link,
                               const char *target, bool is_folder)
{
    char folder[PATH_MAX], name[2 * PATH_MAX + 2];
    if (!archive || !rdz_resolve_folders(link->path, folder))
        return false;
    cut_last_part(folder);
    snprintf(name, sizeof name, "%s", link->name);
    cut_last_part(name);
    while (strncmp(target, folder, strlen(folder)) != 0) {
        if (!*name)
            return false;
        cut_last_part(folder);
        cut_last_part(name);
    }
    size_t length = strlen(name);
    snprintf(name + length, sizeof name - length, "%s%s", target + strlen(folder),
             is_folder ? "/" : "");
    return ridgez_archive_find(archive, name, &(ridgez_entry){0}) == RIDGEZ_OK;
}

/* Gives the identities of the sources, sorted, or NULL for lack of memory. */
static rdz_file_id *identify(const source_list *sources, size_t *count)
{
    rdz_file_id *stored = calloc(sources->count + 1, sizeof *stored);
    *count = 0;
    for (size_t i = 0; stored && i < sources->count; i++) {
        const ridgez_source *source = &sources->at[i];
        struct stat status;
        int result = source->no_follow ? lstat(source->path, &status) : stat(source->path, &status);
        if (result == 0)
            stored[(*count)++] = rdz_file_id_of(&status);
    }
    if (*count)
        qsort(stored, *count, sizeof *stored, rdz_compare_file_ids);
    return stored;
}

static void report_link(session *work, ridgez_source *link, bool leads_nowhere)
{
    const char *why = leads_nowhere ? "leads nowhere" : "leads to something that is not stored";
    const char *hint = leads_nowhere ? "; use --no-dereference to accept that" : LINK_HINT;
    if (holds_data(ridgez_archive_before(work->writer), link->name)) {
        session_keep_event(
            work, RIDGEZ_EVENT_FAILED, link->name,
            "it is a link whose target is not stored, and the archive has a file of this name");
        fail(link->path, "not stored: the archive has a file of this name, and this link %s%s", why,
             hint);
        source_free(link);
    } else {
        session_keep_event(work, RIDGEZ_EVENT_WARNING, link->name,
                           "it is a link whose target is not stored");
        fail(link->path, "is stored as a link, but %s%s", why, hint);
    }
}

/* One step is enough: if the target is a link too, it gets a check of its own. */
static bool is_target_stored(const session *work, const ridgez_source *link,
                             const rdz_file_id *stored, size_t count)
{
    char path[PATH_MAX];
    struct stat target;
    if (!find_target(link->path, path) || lstat(path, &target) != 0)
        return false;
    rdz_file_id wanted = rdz_file_id_of(&target);
    return bsearch(&wanted, stored, count, sizeof *stored, rdz_compare_file_ids) ||
           is_target_archived(ridgez_archive_before(work->writer), link, path,
                              S_ISDIR(target.st_mode));
}

bool check_link_targets(session *work, source_list *sources)
{
    size_t count;
    rdz_file_id *stored = identify(sources, &count);
    if (!stored)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    bool all_stored = true;
    for (size_t i = 0; i < sources->count; i++) {
        ridgez_source *link = &sources->at[i];
        if (!is_link(link))
            continue;
        struct stat target;
        bool exists = stat(link->path, &target) == 0;
        if (exists && is_target_stored(work, link, stored, count))
            continue;
        report_link(work, link, !exists);
        all_stored = false;
    }
    free(stored);
    source_list_close_gaps(sources);
    return all_stored;
}

/* A target is short enough to come in one piece. */
static bool take_target(void *target, const uint8_t *data, size_t size)
{
    if (size > RIDGEZ_MAX_NAME || memchr(data, 0, size))
        return false;
    memcpy(target, data, size);
    ((char *)target)[size] = 0;
    return true;
}

bool read_link_entry(const session *work, const ridgez_entry *entry,
                     char target[RIDGEZ_MAX_NAME + 1])
{
    *target = 0;
    ridgez_status status =
        ridgez_archive_read_file(work->archive, entry, NULL, take_target, target);
    if (status == RIDGEZ_ERROR_IO)
        return fail_errno(work->path, entry->name);
    if (status == RIDGEZ_ERROR_CANCELLED || status == RIDGEZ_ERROR_DAMAGED)
        return fail(work->path, "%s: lost: the entry is damaged", entry->name);
    return check_status(work->path, status);
}
