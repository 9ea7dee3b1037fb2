/* Bringing back the entries that damage has cost. There are two ways.
 *
 *   Mending (repair.c, mirror.c) works on bytes. It needs a *mirror*, another copy of the archive's
 *   file, and merges the two into a scratch file that then stands for the old archive. It is done
 *   only if the options say to repair.
 *
 *   Rescuing (lost.c, rescue.c) works on pixels. An entry whose reference is damaged can be decoded
 *   by any other image with that reference's pixels. Every commit tries this. */
#ifndef RDZ_ARCHIVE_REPAIR_H
#define RDZ_ARCHIVE_REPAIR_H

#include "codec/archive/write/writer.h"

/* Checks the whole old archive, whose entries have their members. The members of damaged entries
 * become absent, and the entries are noted as lost. */
ridgez_status rdz_begin_repair(ridgez_archive_writer *writer);

/* Call before a repair copies entries from another archive. If that seems to be a mirror, this
 * mends the old archive from it. It also tells of entries that the other may be missing. */
ridgez_status rdz_repair_from(ridgez_archive_writer *writer, const ridgez_archive *other,
                              bool *is_mirror);

/* Whether the old archive has replaced this entry of its mirror by a later one. A damaged mirror
 * lists such an entry if it has lost the later one. */
bool rdz_is_replaced_entry(const ridgez_archive_writer *writer, const ridgez_entry *entry);

/* rescue.c: rescuing the entries that could not be decoded from their own archive.
 *
 * Such an entry is often intact, and only its reference is damaged. Any member with that
 * reference's pixels can stand in for it, whatever its name and wherever it came from. A stream
 * checks the pixels that it is given, so a wrong stand-in can do no harm. A sensor's pattern may
 * likewise come from any of the writer's archives.
 *
 * A rescued entry becomes a new member, and may then stand in for the reference of another. So the
 * rescue goes in rounds, until one brings nothing back. */

/* Rescues or gives up each pending entry of the writer's `lost`, and tells the caller by an event.
 * `any_lost` is set if one was given up and no new member has taken its place. */
ridgez_status rdz_rescue_lost_entries(ridgez_archive_writer *writer, bool *any_lost);

#endif
