/* Finding the prints that may be near copies of each other, by their landmarks alone.
 *
 * Near copies have the same landmark in many slots (lib/align/landmarks.h). So for each slot, a
 * hash table gives each print the last one before it that has its landmark, and only those two are
 * compared. That is not every pair, but it links all the copies of one original, in linear time.
 *
 * Prints of different fingers may share a frame or a caption. Such weak links must not fill a group
 * before the true copies are in it, so the pairs that share most are reported first. */
#ifndef RDZ_ARCHIVE_NEAR_COPIES_H
#define RDZ_ARCHIVE_NEAR_COPIES_H

#include "codec/archive/write/member.h"

/* Takes the indices of two prints. It may get a pair many times. */
typedef void rdz_pair_handler(void *context, size_t first, size_t second);

/* Every print must have an analysis. */
ridgez_status rdz_link_near_copies(const rdz_members *prints, rdz_pair_handler *handler,
                                   void *context);

/* Whether two prints are of one kind, and their landmarks agree on a shift. */
bool rdz_may_be_near_copies(const rdz_member *x, const rdz_member *y, rdz_shift *shift);

#endif
