/* Beginning and ending a writer: taking the archive's place, and learning what is there. */
#include "codec/archive/write/writer.h"

#include "lib/base/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

ridgez_status rdz_writer_fail(ridgez_archive_writer *writer, ridgez_status status)
{
    rdz_note_failure(&writer->task, &writer->failure, status);
    return status;
}

rdz_reach *rdz_writer_reach(const ridgez_archive_writer *writer)
{
    const rdz_access *own = &writer->place.access;
    return rdz_reach_create(writer->place.path, writer->before && own->grant_count ? own : NULL);
}

/* An archive keeps no owners, so a rule for one group must not be applied to another. */
unsigned rdz_hidden_from_new_group(unsigned mode, unsigned hidden)
{
    unsigned open = mode & ~hidden & (S_IRGRP | S_IROTH);
    if (open == (S_IRGRP | S_IROTH))
        return hidden;
    return hidden | (open == S_IROTH ? RDZ_GROUP | RDZ_OTHERS : RDZ_GROUP);
}

rdz_privacy rdz_judge_privacy(const ridgez_archive_writer *writer, const rdz_access *access,
                              rdz_reach_verdict folders)
{
    const rdz_access *archive = &writer->place.access;
    unsigned mode = rdz_access_least(access);
    rdz_privacy privacy = {.hidden = folders.hidden};
    /* The archive's owner may be in any group, so only a file for its own owner alone is closed. */
    bool is_closed = !(mode & ~privacy.hidden & (S_IRGRP | S_IROTH));
    if (access->group != writer->group)
        privacy.hidden = rdz_hidden_from_new_group(mode, privacy.hidden);
    privacy.readers = mode & ~privacy.hidden & (S_IRGRP | S_IROTH);
    if (!is_closed || !writer->before || access->owner == archive->owner)
        privacy.readers |= S_IRUSR;
    /* In a shared folder, the files and the archive may all have one access control list. */
    if (folders.admits_audience && rdz_access_admits(access, S_IROTH, archive))
        privacy.readers = RDZ_ALL_READERS;
    return privacy;
}

/* It may as well be another kind of file with an archive in it. */
ridgez_status rdz_check_recognized(const ridgez_archive_writer *writer)
{
    if (!writer->old || writer->old->recognized)
        return RIDGEZ_OK;
    return rdz_report(writer->task.options.monitor, RIDGEZ_ERROR_FORMAT,
                      "has lost both its ends, or is no archive; copy its entries to a new one");
}

static ridgez_status open_before(ridgez_archive_writer *writer)
{
    const ridgez_archive_options *options = &writer->task.options;
    /* Its descriptor shares the lock, so the writer closes both. */
    ridgez_status status = rdz_archive_adopt(fcntl(writer->place.locked, F_DUPFD_CLOEXEC, 0),
                                             writer->place.path, &writer->before);
    if (status || (status = rdz_archive_load_table(writer->before)))
        return status;
    writer->old = writer->before;
    if (!options->repair && (status = rdz_check_recognized(writer)))
        return status;
    if (!options->repair && writer->old->health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return RIDGEZ_ERROR_INCOMPLETE;
    for (size_t i = 0; i < writer->old->table.count; i++)
        if (rdz_enter_old_entry(writer, &writer->old->table.entries[i]))
            return RIDGEZ_ERROR_MEMORY;
    rdz_sort_old_members(writer);
    if (options->repair)
        return rdz_begin_repair(writer);
    if (writer->old->health == RIDGEZ_ARCHIVE_MENDED) {
        rdz_report(options->monitor, RIDGEZ_OK, "the index is damaged; writing a new one");
        writer->changed = true;
    }
    return RIDGEZ_OK;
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
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    created->hash_base = UINT8_MAX + 1 + (uint32_t)now.tv_nsec;
    created->spool.fd = -1;
    created->readers = RDZ_ALL_READERS;
    status = take_place(created, path, mode);
    if (!status)
        status = rdz_place_scratch(&created->place, &created->spool.fd);
    struct stat fresh; /* a new archive gets the group that the scratch file has */
    if (!status && fstat(created->spool.fd, &fresh) != 0)
        status = RIDGEZ_ERROR_IO;
    if (!status)
        created->group = created->before ? created->place.old.st_gid : fresh.st_gid;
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
    for (size_t i = 0; i < writer->casualties.count; i++)
        free((char *)writer->casualties.at[i].entry.name);
    free(writer->casualties.at);
    free((void *)writer->archives.at);
    ridgez_cache_free(writer->models);
    rdz_close(writer->spool.fd);
    pthread_mutex_destroy(&writer->spool.lock);
    if (writer->old != writer->before)
        ridgez_archive_close(writer->old);
    ridgez_archive_close(writer->before);
    rdz_place_close(&writer->place);
    rdz_task_free(&writer->task);
    free(writer);
    errno = cause;
}
