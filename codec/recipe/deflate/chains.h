/* Hash chains that find the same matches as a Deflate writer's, and often sooner. */
#ifndef RDZ_DEFLATE_CHAINS_H
#define RDZ_DEFLATE_CHAINS_H

#include "codec/recipe/deflate/block.h"

enum {
    RDZ_WINDOW = 1 << RDZ_DISTANCE_BITS,
    RDZ_CHAIN_RING = 2 * RDZ_WINDOW, /* with room for what is entered ahead */
    RDZ_SHORT_RING = 1 << 10
};

/* The hashes are part of the format. */
typedef enum {
    RDZ_HASH_ZLIB,
    RDZ_HASH_ZLIB_WIDE,
    RDZ_HASH_ZLIB_NG,
    RDZ_HASH_LIBDEFLATE
} rdz_hash_kind;

/* By hash, the last position plus one. By position, the distance to the one before it with its
 * hash, and how many came before it. */
typedef struct {
    uint32_t hashed_bytes, inserted;
    uint32_t heads[1 << 16];
    struct {
        uint16_t link, rank;
    } places[RDZ_CHAIN_RING];
} rdz_hash_table;

/* Starts zeroed. */
typedef struct {
    const uint8_t *data;
    uint32_t size, reach, first, hash_bits, searches;
    bool libdeflate, skips;
    rdz_hash_table own;            /* the writer's */
    rdz_hash_table longer;         /* of eight bytes; it changes only the speed */
    uint32_t short_heads[1 << 15]; /* libdeflate's for three bytes */
    uint16_t short_links[RDZ_SHORT_RING];
} rdz_chains;

/* Only chains that `skip` may be told to, and they are slower. */
void rdz_chains_start(rdz_chains *chains, const rdz_rows *rows, rdz_hash_kind hash, uint32_t reach,
                      bool skips);

/* The nearest of the longest matches at `at` that have at least `least` bytes, or a literal. It
 * tries `chain` places, and stops at a match of `nice` bytes. */
rdz_token rdz_chains_search(rdz_chains *chains, uint32_t at, uint32_t least, uint32_t chain,
                            uint32_t nice);

/* Leaves out the positions before `end` that no search has reached. */
static inline void rdz_chains_skip(rdz_chains *chains, uint32_t end)
{
    chains->own.inserted = chains->own.inserted < end ? end : chains->own.inserted;
}

#endif
