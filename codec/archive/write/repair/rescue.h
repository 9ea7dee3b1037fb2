/* Rescuing the entries that could not be decoded from their own archive.
 *
 * Such an entry is often intact, and only its reference is damaged. Any member with that
 * reference's pixels can stand in for it, whatever its name and wherever it came from. A stream
 * checks the pixels that it is given, so a wrong stand-in can do no harm. A sensor's pattern may
 * likewise come from any of the writer's archives.
 *
 * A rescued entry becomes a new member, and may then stand in for the reference of another. So the
 * rescue goes in rounds, until one brings nothing back. */
#ifndef RDZ_ARCHIVE_RESCUE_H
#define RDZ_ARCHIVE_RESCUE_H

#include "codec/archive/write/writer.h"

/* Rescues or gives up each pending entry of the writer's `lost`, and tells the caller by an event.
 * `any_lost` is set if one was given up and no new member has taken its place. */
ridgez_status rdz_rescue_lost_entries(ridgez_archive_writer *writer, bool *any_lost);

#endif
