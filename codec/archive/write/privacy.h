/* Storing a file must not make it readable to more people. Two things see to that.
 *
 * Each entry records whom the folders above its file kept out, so that it can be unpacked just as
 * privately. And the writer's `readers` shrinks to those who may read every added file; the commit
 * then closes the archive to everybody else. lib/sys/reach.h explains how folders are judged. */
#ifndef RDZ_ARCHIVE_PRIVACY_H
#define RDZ_ARCHIVE_PRIVACY_H

#include "codec/archive/write/writer.h"
#include "lib/sys/reach.h"

enum {
    RDZ_ALL_READERS = S_IRUSR | S_IRGRP | S_IROTH
};

/* What storing one file demands. */
typedef struct {
    unsigned hidden;  /* for its entry, as in ridgez_attributes */
    unsigned readers; /* the read permissions that the archive may then have */
} rdz_privacy;

/* Starts judging the folders above sources, relative to those above the archive. Returns NULL if
 * memory runs out. Release the result with free(). */
rdz_reach *rdz_reach_for_sources(const ridgez_archive_writer *writer);

rdz_privacy rdz_judge_privacy(const ridgez_archive_writer *writer, const rdz_access *file,
                              rdz_reach_verdict folders);

/* Returns `hidden` for a file whose group is not the archive's. An archive keeps no owners, and
 * permissions that were meant for one group must not be given to another. */
unsigned rdz_hidden_from_new_group(unsigned mode, unsigned hidden);

/* The read permissions that an archive may have if all that is known of a file is its attributes.
 */
static inline unsigned rdz_readers_allowed_by(const ridgez_attributes *attributes)
{
    return S_IRUSR | (attributes->mode & ~attributes->hidden);
}

/* `fd` has the old archive's owner and permissions. If those let in somebody who may not read an
 * added file, this closes it to all but its owner, and warns. */
ridgez_status rdz_keep_private(const ridgez_archive_writer *writer, int fd);
/* For a dry run: gives the same warning or failure, and changes nothing. */
ridgez_status rdz_foretell_privacy(const ridgez_archive_writer *writer);

#endif
