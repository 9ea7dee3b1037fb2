/* An entry with the references that it depends on, and decoding many entries once each. */
#ifndef RDZ_ARCHIVE_CHAIN_H
#define RDZ_ARCHIVE_CHAIN_H

#include "codec/archive/format.h"

enum {
    RDZ_MAX_LINKS = RIDGEZ_MAX_DEPTH + 2 /* with the entry that stands alone, and a copy */
};

/* Link 0 is the entry, and each further link is the reference of the one before. */
typedef struct {
    unsigned length;
    unsigned pixels; /* the link that holds the entry's pixels: 1 for a copy, else 0 */
    rdz_stored links[RDZ_MAX_LINKS];
    ridgez_buffer records[RDZ_MAX_LINKS];
} rdz_chain;

/* An entry whose name is NULL is known by its position alone. Free the chain even if this fails. */
ridgez_status rdz_chain_read(const ridgez_archive *archive, const ridgez_entry *entry,
                             rdz_chain *chain);
void rdz_chain_free(rdz_chain *chain);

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
