/* A dry run: a writer that sends the events and gives the statuses of a real one, but changes no
 * file.
 *
 * It gathers as usual, except that it only reads each new file and does not code it. It then skips
 * the plan and the output, since neither tells the caller anything about a sound archive. Damage is
 * the exception. Whether an entry can be rescued depends on the pixels of the other members, so
 * then the new images get their first coding, and the plan takes its first step. */
#ifndef RDZ_ARCHIVE_DRY_RUN_H
#define RDZ_ARCHIVE_DRY_RUN_H

#include "codec/archive/write/writer.h"

/* Whether an entry is lost, or may prove unreadable when it is carried into another file.
 * `rewrites` tells whether the old archive's own entries will be carried. */
bool rdz_may_meet_damage(ridgez_archive_writer *writer, bool rewrites);

#endif
