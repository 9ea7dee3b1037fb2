/* The writer: how an archive is made or changed. Start reading here.
 *
 * A writer holds one *member* for each entry of the archive to be (member.h). The entries of an
 * existing archive become members when the writer begins. The members then go through four stages,
 * and only the last one touches the archive's file.
 *
 *   1. Gather    gather/gather.h   ridgez_archive_add, _copy and _remove change the members. Each
 *                                  new file is read once, gets its first coding (code.h), and
 *                                  waits in a scratch file.
 *   2. Plan      ../plan/plan.h    Decides which old records can be carried over, which new images
 *                                  repeat another, and which print is the reference of which.
 *   3. Code      code.h            Makes and verifies the final streams that are still missing. The
 *                                  plan calls it for each group of prints while that is in memory.
 *   4. Output    output.c          Appends the members to the archive, or writes a new file that
 *                                  takes its place. Readers see all of the change or none of it.
 *
 * ridgez_archive_commit (commit.c) runs stages 2 to 4. So `add` codes files, but chooses no
 * reference: that can be done well only once every new print has been seen. begin.c opens and
 * closes a writer, and repair/repair.h tells how entries come back that damage has cost.
 *
 * dry_run.h tells what a writer skips if it is only to say what would happen.
 *
 * Every stage keeps three promises.
 *  - The archive has the same bytes for any number of threads.
 *  - Memory grows by about a kilobyte a file. Pixels and streams wait on the disk.
 *  - A failure or a kill leaves the archive whole.
 *
 * This header has only what several stages share. Each stage keeps its own working data. */
#ifndef RDZ_ARCHIVE_WRITER_H
#define RDZ_ARCHIVE_WRITER_H

#include "codec/archive/parity/parity.h"
#include "codec/archive/write/member_table.h"
#include "codec/archive/write/place.h"
#include "codec/archive/write/repair/lost.h"

/* What the commit must do to the archive's file. Each value covers those before it. */
typedef enum {
    RDZ_CHANGE_NONE,
    RDZ_CHANGE_APPEND, /* records are only added */
    RDZ_CHANGE_REWRITE /* something must leave the file, so a new file replaces it */
} rdz_change;

struct ridgez_archive_writer {
    rdz_task task;
    rdz_failure failure; /* see rdz_halt */

    /* The archive's file. */
    rdz_place place;
    ridgez_archive *before; /* as the writer found it; NULL for a new archive */
    ridgez_archive *old;    /* the same, or a scratch copy of it that a mirror has mended */
    bool overwrite;         /* a new archive may take the place of another */
    bool committed;         /* readers see the changes */
    ridgez_sink *sink;      /* takes a new archive in place of a file, unless it is NULL */
    void *sink_context;

    /* What has been gathered. */
    rdz_member_table members;
    rdz_change change;
    int copied_parity; /* the largest share that an archive which was copied from states, or 0 */
    rdz_lost_entries lost;
    rdz_spool spool; /* holds the data of new members */

    /* See privacy.h. */
    gid_t group;      /* of the archive's file */
    unsigned readers; /* the read permissions that every added file allows the archive to have */

    ridgez_cache *models;
    uint64_t analysed_pixels; /* see images.h; the task's lock guards it */
};

/* The share of parity that the archive will have: a percentage, or RIDGEZ_PARITY_NONE. */
static inline int rdz_parity_share(const ridgez_archive_writer *writer)
{
    if (writer->task.options.parity)
        return writer->task.options.parity;
    if (writer->old && writer->old->root.parity)
        return writer->old->root.parity;
    if (!writer->old && writer->copied_parity > RDZ_DEFAULT_PARITY)
        return writer->copied_parity;
    return RDZ_DEFAULT_PARITY;
}

/* Raises `change` to at least this. */
void rdz_require_change(ridgez_archive_writer *writer, rdz_change change);

/* Makes the member present, in place of any of its name, which must not clash (rdz_name_clashes).
 * The writer takes the member over, even if this fails. */
ridgez_status rdz_install_member(ridgez_archive_writer *writer, rdz_member *member);

/* Whether the member's record is in the archive's file and will stay where it is. */
bool rdz_stays_in_place(const ridgez_archive_writer *writer, const rdz_member *member);

/* Fails if neither end of the old file is that of an archive. It may then be another kind of file
 * with an archive inside, which the writer must not change. */
ridgez_status rdz_check_recognized(const ridgez_archive_writer *writer);

/* Most failures concern one file, and the writer goes on with the others. One that concerns the
 * writer itself, such as a full scratch disk, halts it: every later call returns that failure.
 *
 * rdz_halt returns its status, and does nothing for RIDGEZ_OK. rdz_halt_status returns the first
 * such failure and restores its errno. Any thread may call both. */
ridgez_status rdz_halt(ridgez_archive_writer *writer, ridgez_status status);
ridgez_status rdz_halt_status(ridgez_archive_writer *writer);

/* output.c: the output stage: writing the members, which must all be carried or coded, as the
 * archive.
 *
 * There are four ways. The first three show readers all of the change or none of it.
 *
 *   append    Nothing has to leave the old file, so the new records go at its end (append.h).
 *   rewrite   All members go into a draft, which then replaces the old file (place.h).
 *   create    The same, for an archive that has no old entries.
 *   send      The same, but into a scratch file, which then goes to a sink (../transfer.h). */

/* Sets the writer's `committed` once readers see the change, even if a sync fails after that. */
ridgez_status rdz_write_archive(ridgez_archive_writer *writer);

#endif
