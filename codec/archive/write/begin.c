/* Beginning and ending a writer: locking the archive, and making members of its entries. writer.h
 * has the overview. */
#include "codec/archive/transfer.h"
#include "codec/archive/write/privacy.h"
#include "codec/archive/write/repair/repair.h"
#include "codec/archive/write/writer.h"
#include "lib/base/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* Only a repair may change an archive that has lost entries. Another commit would hide the loss. */
static ridgez_status check_fit_to_change(const ridgez_archive_writer *writer)
{
    ridgez_status status = rdz_check_recognized(writer);
    if (!status && writer->old->health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return RIDGEZ_ERROR_INCOMPLETE;
    return status;
}

static ridgez_status enter_old_entries(ridgez_archive_writer *writer)
{
    const rdz_table *table = &writer->old->table;
    for (size_t i = 0; i < table->count; i++) {
        ridgez_status status =
            rdz_enter_old_entry(&writer->members, writer->old, &table->entries[i]);
        if (status)
            return status;
    }
    rdz_sort_old_members(&writer->members);
    return RIDGEZ_OK;
}

/* All of an archive has one share of parity, so another share takes a new file. */
static bool changes_parity(const ridgez_archive_writer *writer)
{
    const int wanted = writer->task.options.parity;
    const int stated = writer->old->root.parity;
    return wanted && wanted != (stated ? stated : RIDGEZ_PARITY_NONE);
}

/* The archive's file is locked. */
static ridgez_status begin_change(ridgez_archive_writer *writer)
{
    const ridgez_archive_options *options = &writer->task.options;
    /* This descriptor shares the lock, so the lock lasts until both are closed. */
    int fd = fcntl(writer->place.locked, F_DUPFD_CLOEXEC, 0);
    ridgez_status status = rdz_archive_adopt(fd, writer->place.path, &writer->before);
    if (status)
        return status;
    writer->old = writer->before;
    status = rdz_archive_load_table(writer->old);
    if (!status && !options->repair)
        status = check_fit_to_change(writer);
    if (!status)
        status = enter_old_entries(writer);
    if (status)
        return status;
    if (changes_parity(writer))
        rdz_require_change(writer, RDZ_CHANGE_REWRITE);
    if (options->repair)
        return rdz_begin_repair(writer);
    if (writer->old->health == RIDGEZ_ARCHIVE_MENDED) {
        rdz_report(options->monitor, RIDGEZ_OK, "the index is damaged; writing a new one");
        rdz_require_change(writer, RDZ_CHANGE_APPEND);
    }
    return RIDGEZ_OK;
}

/* Only an archive may be overwritten, so that a slip in the order of a command's operands cannot
 * cost a print. An empty file, or one with an archive's extension, counts as one. */
static ridgez_status check_is_archive(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return errno == ENOENT ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
    if (!S_ISREG(file.st_mode))
        return RIDGEZ_ERROR_FORMAT;
    const char *extension = strrchr(path, '.');
    if (file.st_size == 0 || (extension && strcmp(extension, ".rdza") == 0))
        return RIDGEZ_OK;
    ridgez_archive *archive;
    ridgez_status status = ridgez_archive_open(path, &archive);
    ridgez_archive_close(archive);
    if (status == RIDGEZ_ERROR_FORMAT)
        return status;
    return rdz_only_fatal(status); /* a damaged or newer archive is still an archive */
}

static ridgez_status begin_creation(ridgez_archive_writer *writer, bool overwrite)
{
    writer->overwrite = overwrite;
    rdz_require_change(writer, RDZ_CHANGE_APPEND); /* even an empty archive is written */
    struct stat existing;
    if (lstat(writer->place.path, &existing) != 0)
        return errno == ENOENT ? RIDGEZ_OK : RIDGEZ_ERROR_IO;
    return overwrite ? check_is_archive(writer->place.path) : RIDGEZ_ERROR_EXISTS;
}

static ridgez_status take_place(ridgez_archive_writer *writer, const char *path,
                                ridgez_archive_mode mode)
{
    bool may_change = mode == RIDGEZ_ARCHIVE_CHANGE || mode == RIDGEZ_ARCHIVE_CHANGE_OR_CREATE;
    ridgez_status status =
        rdz_place_open(&writer->place, path, may_change, writer->task.options.monitor);
    if (status)
        return status;
    if (!writer->task.options.dry_run)
        rdz_place_tidy(&writer->place);
    if (!may_change)
        return begin_creation(writer, mode == RIDGEZ_ARCHIVE_OVERWRITE);
    status = rdz_place_lock(&writer->place);
    if (!status)
        return begin_change(writer);
    bool is_missing = status == RIDGEZ_ERROR_IO && errno == ENOENT;
    if (is_missing && mode == RIDGEZ_ARCHIVE_CHANGE_OR_CREATE)
        return begin_creation(writer, false);
    return status;
}

/* A new archive will get the group that the spool got, since both are made in one folder. */
static ridgez_status find_group(ridgez_archive_writer *writer)
{
    struct stat spool;
    if (fstat(writer->spool.fd, &spool) != 0)
        return RIDGEZ_ERROR_IO;
    writer->group = writer->before ? writer->place.old.st_gid : spool.st_gid;
    return RIDGEZ_OK;
}

static ridgez_status init_writer(ridgez_archive_writer *writer,
                                 const ridgez_archive_options *options)
{
    ridgez_status status = rdz_task_init(&writer->task, options);
    if (status)
        return status;
    if (pthread_mutex_init(&writer->spool.lock, NULL) != 0) {
        rdz_task_free(&writer->task);
        return RIDGEZ_ERROR_MEMORY;
    }
    writer->spool.fd = -1;
    writer->readers = RDZ_ALL_READERS;
    rdz_place_init(&writer->place);
    rdz_member_table_init(&writer->members);
    return RIDGEZ_OK;
}

static ridgez_status create_writer(const ridgez_archive_options *options,
                                   ridgez_archive_writer **writer)
{
    ridgez_archive_writer *created = calloc(1, sizeof *created);
    if (!created)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = init_writer(created, options);
    if (status)
        free(created);
    else
        *writer = created;
    return status;
}

/* `status` is that of making the writer's spool. After a failure, there is no writer any more. */
static ridgez_status finish_beginning(ridgez_archive_writer **writer, ridgez_status status)
{
    if (!status)
        status = find_group(*writer);
    if (!status)
        status = ridgez_cache_create(&(*writer)->models);
    if (status) {
        ridgez_archive_end(*writer);
        *writer = NULL;
    }
    return status;
}

ridgez_status ridgez_archive_begin(const char *path, ridgez_archive_mode mode,
                                   const ridgez_archive_options *options,
                                   ridgez_archive_writer **writer)
{
    if (writer)
        *writer = NULL;
    if (!path || !writer || (unsigned)mode > RIDGEZ_ARCHIVE_CHANGE_OR_CREATE)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = create_writer(options, writer);
    if (status)
        return status;
    ridgez_archive_writer *created = *writer;
    status = take_place(created, path, mode);
    if (!status)
        status = rdz_place_scratch(&created->place, &created->spool.fd);
    return finish_beginning(writer, status);
}

ridgez_status ridgez_archive_begin_send(ridgez_sink *sink, void *context,
                                        const ridgez_archive_options *options,
                                        ridgez_archive_writer **writer)
{
    if (writer)
        *writer = NULL;
    if (!sink || !writer)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_status status = create_writer(options, writer);
    if (status)
        return status;
    ridgez_archive_writer *created = *writer;
    created->sink = sink;
    created->sink_context = context;
    rdz_require_change(created, RDZ_CHANGE_APPEND); /* even an empty archive is sent */
    status = rdz_transfer_scratch(created->task.options.monitor, &created->spool.fd);
    return finish_beginning(writer, status);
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
    rdz_member_table_free(&writer->members);
    rdz_lost_entries_free(&writer->lost);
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
