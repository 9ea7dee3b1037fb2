/* Decoding many entries, each of them once. */
#ifndef RDZ_ARCHIVE_TRAIL_H
#define RDZ_ARCHIVE_TRAIL_H

#include "codec/archive/chain.h"

/* The images of the last chain decoded, from the one that stands alone on. Starts zeroed. */
typedef struct {
    unsigned length;
    uint64_t positions[RDZ_MAX_LINKS];
    ridgez_image images[RDZ_MAX_LINKS];
} rdz_trail;

/* Decodes the links that the trail does not hold yet. The image stays the trail's. */
ridgez_status rdz_trail_decode(rdz_trail *trail, const rdz_chain *chain,
                               const ridgez_options *options, const ridgez_image **image);
void rdz_trail_free(rdz_trail *trail);

/* An entry and the positions of its chain, from the one that stands alone on. */
typedef struct {
    ridgez_entry entry;
    uint64_t path[RDZ_MAX_LINKS];
} rdz_route;

/* Makes a route of each entry, in an order in which a trail decodes nothing twice. Routes that
 * differ in path[0] share no work. */
void rdz_plan_routes(const ridgez_archive *archive, const ridgez_entry *entries, size_t count,
                     rdz_route *routes);

#endif
