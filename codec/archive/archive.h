/* An open archive. */
#ifndef RDZ_ARCHIVE_H
#define RDZ_ARCHIVE_H

#include "codec/archive/index.h"

#include <pthread.h>

struct ridgez_archive {
    rdz_extent file;     /* all of it */
    rdz_commit commit;   /* zero if none is whole */
    uint64_t unfinished; /* where the bytes of an add that has not committed may begin */
    bool indexed;        /* `root` is that of the commit */
    rdz_root root;

    pthread_mutex_t lock; /* guards the rest, which the first listing fills */
    bool listed, rebuilt;
    bool recognized; /* by its start or its end, and no entry lies in the place of its start */
    rdz_table table;
    uint64_t entry_records; /* that a rebuilding found */
    ridgez_archive_health health;
};

/* Takes the descriptor over, even if it fails. */
ridgez_status rdz_archive_adopt(int fd, ridgez_archive **archive);

#endif
