/* Finds the match that a Deflate writer's search would find, and often in far fewer steps.
 *
 * A writer hashes the first three or four bytes at each position, and links each position to the
 * previous one with the same hash. Its search follows that chain for a limited number of steps.
 * Which match it finds thus depends on its hash, so the format fixes the hashes.
 *
 * chains.c builds the chains, and search.c follows them. */
#ifndef RDZ_DEFLATE_CHAINS_H
#define RDZ_DEFLATE_CHAINS_H

#include "codec/recipe/packings/deflate/run_index.h"

enum {
    RDZ_CHAIN_RING = 2 * RDZ_WINDOW, /* the window, and room for the positions inserted ahead */
    RDZ_MAX_HASH_BITS = 16,
    RDZ_SHORT_HASH_BITS = 15,
    RDZ_SHORT_RING = 1 << 10,
    RDZ_LONG_HASH_BYTES = sizeof(uint64_t),
    RDZ_SKIPPED = 0 /* the link of a position that the writer left out, if the chains `use_runs` */
};

typedef enum {
    RDZ_HASH_ZLIB,
    RDZ_HASH_ZLIB_WIDE,
    RDZ_HASH_ZLIB_NG,
    RDZ_HASH_LIBDEFLATE
} rdz_hash_kind;

/* What a table knows of one position. */
typedef struct {
    uint16_t link;  /* the distance to the previous position with its hash, or UINT16_MAX */
    uint16_t depth; /* how many positions precede it on its chain, modulo 2^16 */
} rdz_chain_node;

typedef struct {
    uint32_t hashed_bytes;
    uint32_t inserted;                      /* the first position that is not yet in the table */
    uint32_t heads[1 << RDZ_MAX_HASH_BITS]; /* by hash: the last position plus one, or 0 */
    rdz_chain_node nodes[RDZ_CHAIN_RING];   /* by position, modulo the size */
} rdz_hash_table;

#define RDZ_NODE(table, at) ((table)->nodes[(at) % RDZ_CHAIN_RING])

/* It starts zeroed, and can then be started any number of times. */
typedef struct {
    const uint8_t *data;
    uint32_t size;
    uint32_t max_distance;
    uint32_t first;     /* the first position that a match can copy from: 0 or 1 */
    uint32_t hash_bits; /* of the writer's table */
    uint32_t searches;  /* so far */
    bool libdeflate;
    bool may_skip;
    bool use_runs;                       /* `run_index` takes the place of `long_table` */
    uint32_t inserted_run, searched_run; /* that hold the last position inserted, and searched */
    rdz_hash_table writer_table;
    rdz_hash_table long_table; /* hashes eight bytes; no writer has it, and it only saves time */
    /* libdeflate has a second table, for matches of three bytes, of which it tries only
     * the head. */
    uint32_t short_heads[1 << RDZ_SHORT_HASH_BITS];
    uint16_t short_links[RDZ_SHORT_RING];
    rdz_run_index run_index;
} rdz_chains;

/* What the chains need to know of a writer. */
typedef struct {
    rdz_hash_kind hash;
    uint32_t max_distance;
    bool is_thorough; /* its search is worth an index of runs; this affects only the speed */
    bool may_skip; /* allows rdz_chains_skip; such chains are slower, as they cannot insert ahead */
} rdz_chains_setup;

void rdz_chains_start(rdz_chains *chains, const rdz_rows *rows, const rdz_chains_setup *setup);

/* Gives the longest match at `at` of at least `min_length` bytes, and the nearest of equals, or
 * else a literal. It tries `max_chain` positions, and stops at a match of `nice_length` bytes. */
rdz_token rdz_chains_search(rdz_chains *chains, uint32_t at, uint32_t min_length,
                            uint32_t max_chain, uint32_t nice_length);

/* Keeps the positions before `end` out of the table, unless a search has already inserted them. */
void rdz_chains_skip(rdz_chains *chains, uint32_t end);

/* For search.c. The first inserts the positions before `end` into the writer's table, as far as
 * they have bytes to hash. The second fills the long table with what a search at `at` may need. */
void rdz_chains_insert(rdz_chains *chains, uint32_t end);
void rdz_chains_fill_long_table(rdz_chains *chains, uint32_t at);

static inline uint32_t rdz_at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

#endif
