/* Beginning and ending a writer, and keeping its members by name. */
#include "codec/archive/writer.h"

#include "lib/base/array.h"
#include "lib/base/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

rdz_member *rdz_member_create(const char *name, const char *suffix)
{
    size_t size = strlen(name) + strlen(suffix) + 1;
    rdz_member *member = calloc(1, sizeof *member + size);
    if (member) {
        snprintf(member->name, size, "%s%s", name, suffix);
        member->stored.entry.name = member->name;
    }
    return member;
}

void rdz_member_free(rdz_member *member)
{
    if (!member)
        return;
    rdz_member_unload(member);
    free(member->descriptor);
    free(member->pieces);
    free(member);
}

ridgez_status rdz_members_add(rdz_members *members, rdz_member *member)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    return ARRAY_APPEND(members->at, members->count, members->capacity, member)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_writer_fail(ridgez_archive_writer *writer, ridgez_status status)
{
    rdz_note_failure(&writer->task, &writer->failure, status);
    return status;
}

void rdz_note_readers(ridgez_archive_writer *writer, const ridgez_attributes *attributes)
{
    unsigned readable = attributes->mode & ~attributes->hidden;
    if (!(readable & S_IROTH))
        writer->readers &= readable & S_IRGRP;
}

static rdz_member **bucket_of(const rdz_members *buckets, const char *name)
{
    return &buckets->at[crc32_z(0, (const uint8_t *)name, strlen(name)) % buckets->count];
}

/* The latest member of the name, present or not. */
static rdz_member *look_up(const ridgez_archive_writer *writer, const char *name)
{
    rdz_member *member = writer->buckets.count ? *bucket_of(&writer->buckets, name) : NULL;
    while (member && strcmp(member->name, name) != 0)
        member = member->next;
    return member;
}

rdz_member *rdz_member_find(const ridgez_archive_writer *writer, const char *name)
{
    rdz_member *member = look_up(writer, name);
    return member && member->present ? member : NULL;
}

static void link_name(const rdz_members *buckets, rdz_member *member)
{
    rdz_member **bucket = bucket_of(buckets, member->name);
    member->next = *bucket;
    *bucket = member;
}

/* Takes the member over. There are always more buckets than members. */
static ridgez_status enter(ridgez_archive_writer *writer, rdz_member *member)
{
    rdz_members *members = &writer->members, *buckets = &writer->buckets;
    if (member && members->count == buckets->count) {
        size_t count = 2 * members->count + 1;
        rdz_member **grown = (rdz_member **)calloc(count, sizeof(rdz_member *));
        if (grown) {
            free((void *)buckets->at);
            *buckets = (rdz_members){grown, count, count};
            for (size_t i = 0; i < members->count; i++)
                link_name(buckets, members->at[i]);
        }
    }
    if (!member || members->count == buckets->count || rdz_members_add(members, member)) {
        rdz_member_free(member);
        return RIDGEZ_ERROR_MEMORY;
    }
    link_name(buckets, member);
    return RIDGEZ_OK;
}

/* The old archive's files, or its folders, whose names begin with the prefix. */
static const ridgez_entry *old_range(const ridgez_archive_writer *writer, bool folders,
                                     const char *prefix, size_t *count)
{
    const ridgez_entry *entries = NULL;
    size_t all = 0;
    if (writer->before)
        (folders ? ridgez_archive_list_folders : ridgez_archive_list)(writer->before, &entries,
                                                                      &all);
    size_t first = rdz_entries_before(entries, all, prefix), end = first;
    while (end < all && strncmp(entries[end].name, prefix, strlen(prefix)) == 0)
        end++;
    *count = end - first;
    return *count ? entries + first : NULL;
}

static bool is_folder_in_use(const ridgez_archive_writer *writer, const char *folder)
{
    const rdz_member *member = look_up(writer, folder);
    if (member && (member->present || member->implied))
        return true;
    for (int folders = 0; folders < 2; folders++) {
        size_t count;
        const ridgez_entry *below = old_range(writer, folders, folder, &count);
        for (size_t i = 0; i < count; i++)
            if (rdz_member_find(writer, below[i].name))
                return true;
    }
    return false;
}

/* No folder on the way to the name may be a file, and a file may not be a folder. */
static ridgez_status claim_name(ridgez_archive_writer *writer, const char *name)
{
    char part[RIDGEZ_MAX_NAME + 2];
    snprintf(part, sizeof part, "%s/", name);
    if (!rdz_is_folder_name(name) && !rdz_member_find(writer, name) &&
        is_folder_in_use(writer, part))
        return RIDGEZ_ERROR_EXISTS;
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        snprintf(part, sizeof part, "%.*s", (int)(slash - name), name);
        if (rdz_member_find(writer, part))
            return RIDGEZ_ERROR_EXISTS;
        memcpy(part + (slash - name), "/", 2);
        const rdz_member *known = look_up(writer, part);
        if (slash[1] && !(known && (known->present || known->implied))) {
            rdz_member *marker = rdz_member_create(part, "");
            if (enter(writer, marker))
                return RIDGEZ_ERROR_MEMORY;
            marker->implied = true;
        }
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_member_install(ridgez_archive_writer *writer, rdz_member *member)
{
    rdz_member *old = rdz_member_find(writer, member->name);
    ridgez_status status = claim_name(writer, member->name);
    if (status) {
        rdz_member_free(member);
        return status;
    }
    if (enter(writer, member))
        return RIDGEZ_ERROR_MEMORY;
    member->present = true;
    if (old)
        old->present = false;
    /* A folder's earlier time and permissions are no secret, so they may stay in the file. */
    writer->rewrite |= old && !rdz_is_folder_name(old->name);
    return RIDGEZ_OK;
}

static void remove_member(ridgez_archive_writer *writer, rdz_member *member, size_t *removed)
{
    if (!member)
        return;
    member->implied = false;
    if (!member->present)
        return;
    member->present = false;
    writer->changed = writer->rewrite = true;
    ++*removed;
    rdz_task_notify(&writer->task,
                    (ridgez_event){.kind = RIDGEZ_EVENT_REMOVED, .name = member->name});
}

static void remove_folder(ridgez_archive_writer *writer, const char *folder, size_t *removed)
{
    for (int folders = 0; folders < 2; folders++) {
        size_t count;
        const ridgez_entry *below = old_range(writer, folders, folder, &count);
        for (size_t i = 0; i < count; i++)
            remove_member(writer, look_up(writer, below[i].name), removed);
    }
    const rdz_members *members = &writer->members;
    for (size_t i = writer->before ? writer->before->table.count : 0; i < members->count; i++)
        if (strncmp(members->at[i]->name, folder, strlen(folder)) == 0)
            remove_member(writer, members->at[i], removed);
}

ridgez_status ridgez_archive_remove(ridgez_archive_writer *writer, const char *name)
{
    if (!writer || !name)
        return RIDGEZ_ERROR_ARGUMENT;
    if (writer->failure.status)
        return rdz_failure_status(&writer->failure);
    size_t removed = 0;
    char folder[RIDGEZ_MAX_NAME + 2];
    if (!rdz_is_folder_name(name))
        remove_member(writer, look_up(writer, name), &removed);
    if (!removed && *name && strlen(name) <= RIDGEZ_MAX_NAME) {
        snprintf(folder, sizeof folder, "%s%s", name, rdz_is_folder_name(name) ? "" : "/");
        remove_folder(writer, folder, &removed);
    }
    return removed ? RIDGEZ_OK : RIDGEZ_ERROR_NOT_FOUND;
}

typedef struct {
    size_t first;
    rdz_visitor *visitor;
    void *context;
} member_visits;

static ridgez_status visit_member(void *context, const rdz_visit *visit)
{
    const member_visits *run = context;
    rdz_visit renumbered = *visit;
    renumbered.index += run->first;
    return run->visitor(run->context, &renumbered);
}

ridgez_status rdz_visit_members(ridgez_archive_writer *writer, const char *stage,
                                const rdz_members *members, rdz_visitor *visitor, void *context)
{
    ridgez_entry *entries = calloc(members->count + 1, sizeof *entries);
    ridgez_status status = entries ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (size_t first = 0, end = 0; first < members->count && !status; first = end) {
        const ridgez_archive *from = members->at[first]->from;
        for (; end < members->count && members->at[end]->from == from; end++)
            entries[end] = rdz_member_origin(members->at[end]);
        status = rdz_visit_entries(&writer->task, stage, from, entries + first, end - first,
                                   visit_member, &(member_visits){first, visitor, context});
    }
    free(entries);
    return status;
}

static int by_origin(const void *first, const void *second)
{
    const rdz_member *a = *(rdz_member *const *)first, *b = *(rdz_member *const *)second;
    return (a->origin > b->origin) - (a->origin < b->origin);
}

/* `lost` has a flag for each entry, or is NULL. */
static ridgez_status enter_old_entries(ridgez_archive_writer *writer, const bool *lost)
{
    const rdz_table *table = &writer->before->table;
    for (size_t i = 0; i < table->count; i++) {
        rdz_member *member = rdz_member_create(table->entries[i].name, "");
        if (enter(writer, member))
            return RIDGEZ_ERROR_MEMORY;
        member->present = !lost || !lost[i];
        member->from = writer->before;
        member->origin = table->entries[i].position;
        member->stored.entry.hash = table->entries[i].hash;
    }
    if (table->count)
        qsort((void *)writer->members.at, table->count, sizeof(rdz_member *), by_origin);
    return RIDGEZ_OK;
}

static ridgez_status begin_repair(ridgez_archive_writer *writer)
{
    const ridgez_archive *old = writer->before;
    ridgez_archive_report report = {0};
    bool *lost = calloc(old->table.count + 1, sizeof *lost);
    ridgez_status status = lost ? rdz_check_entries(&writer->task, old, old->table.entries,
                                                    old->table.count, lost, &report)
                                : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = rdz_check_structure(&writer->task, old, &report);
    if (!status)
        status = enter_old_entries(writer, lost);
    free(lost);
    bool superseded = old->commit.entries > old->table.count;
    writer->changed = writer->rewrite =
        report.health || report.lost || report.corrected || report.damaged_bytes || superseded;
    return status;
}

static ridgez_status open_before(ridgez_archive_writer *writer)
{
    const ridgez_archive_options *options = &writer->task.options;
    /* Its descriptor shares the lock, so the writer closes both. */
    ridgez_status status = rdz_archive_adopt(fcntl(writer->place.locked, F_DUPFD_CLOEXEC, 0),
                                             writer->place.path, &writer->before);
    if (status || (status = rdz_archive_load_table(writer->before)))
        return status;
    /* It may as well be another kind of file with an archive in it. */
    if (!writer->before->recognized)
        return rdz_report(
            options->monitor, RIDGEZ_ERROR_FORMAT,
            "has lost both its ends, or is no archive; copy its entries to a new one");
    if (options->repair)
        return begin_repair(writer);
    if (writer->before->health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return RIDGEZ_ERROR_INCOMPLETE;
    if (writer->before->health == RIDGEZ_ARCHIVE_MENDED) {
        rdz_report(options->monitor, RIDGEZ_OK, "the index is damaged; writing a new one");
        writer->changed = true;
    }
    return enter_old_entries(writer, NULL);
}

/* A slip in the order of a command's operands must not cost a print. */
static ridgez_status check_overwriting(const ridgez_archive_writer *writer)
{
    const char *path = writer->place.path, *dot = strrchr(path, '.');
    struct stat old;
    if (lstat(path, &old) != 0)
        return errno == ENOENT ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
    if (!writer->overwrite)
        return RIDGEZ_ERROR_EXISTS;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
    if (!S_ISREG(old.st_mode))
        return RIDGEZ_ERROR_FORMAT;
    if (old.st_size == 0 || (dot && strcmp(dot, ".rdza") == 0))
        return RIDGEZ_OK;
    ridgez_archive *archive;
    ridgez_status status = ridgez_archive_open(path, &archive);
    ridgez_archive_close(archive);
    return status == RIDGEZ_ERROR_FORMAT || rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

static ridgez_status take_place(ridgez_archive_writer *writer, const char *path,
                                ridgez_archive_mode mode)
{
    bool changes = mode == RIDGEZ_ARCHIVE_CHANGE || mode == RIDGEZ_ARCHIVE_CHANGE_OR_CREATE;
    ridgez_status status =
        rdz_place_open(&writer->place, path, changes, writer->task.options.monitor);
    if (status)
        return status;
    if (changes) {
        status = rdz_place_lock(&writer->place);
        if (!status)
            return open_before(writer);
        if (status != RIDGEZ_ERROR_IO || errno != ENOENT || mode == RIDGEZ_ARCHIVE_CHANGE)
            return status;
    }
    writer->overwrite = mode == RIDGEZ_ARCHIVE_OVERWRITE;
    writer->changed = true;
    return check_overwriting(writer);
}

ridgez_status ridgez_archive_begin(const char *path, ridgez_archive_mode mode,
                                   const ridgez_archive_options *options,
                                   ridgez_archive_writer **writer)
{
    if (writer)
        *writer = NULL;
    if (!path || !writer || (unsigned)mode > RIDGEZ_ARCHIVE_CHANGE_OR_CREATE)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_archive_writer *created = calloc(1, sizeof *created);
    ridgez_status status = created ? rdz_task_init(&created->task, options) : RIDGEZ_ERROR_MEMORY;
    if (!status && pthread_mutex_init(&created->spool.lock, NULL)) {
        rdz_task_free(&created->task);
        status = RIDGEZ_ERROR_MEMORY;
    }
    if (status) {
        free(created);
        return status;
    }
    created->spool.fd = -1;
    created->readers = S_IRGRP | S_IROTH;
    status = take_place(created, path, mode);
    if (!status)
        status = rdz_place_scratch(&created->place, &created->spool.fd);
    if (!status)
        status = ridgez_cache_create(&created->models);
    if (status)
        ridgez_archive_end(created);
    else
        *writer = created;
    return status;
}

ridgez_archive *ridgez_archive_before(ridgez_archive_writer *writer)
{
    return writer ? writer->before : NULL;
}

void ridgez_archive_end(ridgez_archive_writer *writer)
{
    if (!writer)
        return;
    int cause = errno;
    for (size_t i = 0; i < writer->members.count; i++)
        rdz_member_free(writer->members.at[i]);
    free((void *)writer->members.at);
    free((void *)writer->buckets.at);
    for (size_t i = 0; i < writer->learned_count; i++) {
        ridgez_buffer_free(&writer->learned[i].bytes);
        rdz_pattern_free(writer->learned[i].pattern);
    }
    ridgez_cache_free(writer->models);
    rdz_close(writer->spool.fd);
    pthread_mutex_destroy(&writer->spool.lock);
    ridgez_archive_close(writer->before);
    rdz_place_close(&writer->place);
    rdz_task_free(&writer->task);
    free(writer);
    errno = cause;
}
