/* An open archive.
 *
 * The files of this folder, from the bytes up:
 *
 *     record, format, index, scan   the layout, and finding entries with or without the index
 *     archive, chain, pattern       an open archive, and what each entry depends on
 *     decode, visit, check          decoding one entry, many, or all
 *     source, compare               the files that are stored, or compared with entries
 *     writer, members, add, merge   gathering changes
 *     repair, mirror, rescue        bringing back entries that damage has cost
 *     erased, carry, copies         at the commit: what outlives a removal, is copied, or repeats
 *     groups, references, forest    which print is coded by which
 *     coding, commit                coding the new images, and writing all
 *     append, place                 getting that onto the disk safely
 *     file, task                    calls on files; threads, progress and events
 */
#ifndef RDZ_ARCHIVE_H
#define RDZ_ARCHIVE_H

#include "codec/archive/format/index.h"

#include <pthread.h>

struct ridgez_archive {
    rdz_extent file;     /* all of it */
    rdz_commit commit;   /* zero if none is whole */
    uint64_t unfinished; /* where the bytes of an add that has not committed may begin */
    bool indexed;        /* `root` is that of the commit */
    rdz_root root;
    struct rdz_summaries *summaries;
    struct rdz_sensors *sensors;
    ridgez_cache *models;

    pthread_mutex_t lock; /* guards the rest and root.sensors, which the first listing fills */
    bool listed, rebuilt;
    bool recognized; /* by its start or its end, and no entry lies in the place of its start */
    rdz_table table; /* the files, and then the folders */
    size_t file_count;
    uint64_t entry_records, missing; /* that a rebuilding has found, and has not */
    ridgez_archive_health health;
    char path[];
};

/* Takes the descriptor over, even if it fails. -1 is RIDGEZ_ERROR_IO. */
ridgez_status rdz_archive_adopt(int fd, const char *path, ridgez_archive **archive);

/* After this nothing in the archive's struct changes, so it can be read without the lock. */
ridgez_status rdz_archive_load_table(ridgez_archive *archive);

#endif
