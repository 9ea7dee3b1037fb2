/* The output stage: writing the members, which must all be carried or coded, as the archive.
 *
 * There are three ways, and each shows readers all of the change or none of it.
 *
 *   append    Nothing has to leave the old file, so the new records go at its end (append.h).
 *   rewrite   All members go into a draft, which then replaces the old file (place.h).
 *   create    The same, for an archive that has no old entries. */
#ifndef RDZ_ARCHIVE_OUTPUT_H
#define RDZ_ARCHIVE_OUTPUT_H

#include "codec/archive/write/writer.h"

/* Sets the writer's `committed` once readers see the change, even if a sync fails after that. */
ridgez_status rdz_write_archive(ridgez_archive_writer *writer);

#endif
