/* Builds a Deflate writer's hash chains, and those that search.c takes its shortcuts by. */
#include "codec/recipe/packings/deflate/chains.h"

#include "lib/base/bitmap.h"

/* The format fixes the writers' hashes. */
enum {
    ZLIB_HASH_BITS = 15,
    WORD_HASH_BYTES = 4 /* libdeflate and zlib-ng multiply so many by a factor; zlib shifts three */
};
#define LIBDEFLATE_HASH_FACTOR 0x1e35a7bdU
#define ZLIB_NG_HASH_FACTOR 0x9e3779b1U

/* These change only the speed. */
enum {
    LONG_HASH_BITS = 15,
    INSERT_STRIDE = RDZ_WINDOW / 2, /* the run index gets no further ahead than this */
    NODE_BATCH = 16                 /* the nodes of a run are written so many at a time */
};
#define LONG_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* Clears only what the last stream used, so that the memory of an unused table is never touched. */
static void clear_tables(rdz_chains *chains)
{
    memset(chains->writer_table.heads, 0, sizeof(uint32_t) << chains->hash_bits);
    if (chains->libdeflate)
        memset(chains->short_heads, 0, sizeof chains->short_heads);
    if (chains->long_table.inserted)
        memset(chains->long_table.heads, 0, sizeof(uint32_t) << LONG_HASH_BITS);
}

/* zlib cannot match position 0, which stands for "none" in its table. libdeflate inserts that
 * position with the hash 0, so it finds it only if the data starts with zeros. */
static bool can_match_start(const rdz_chains *chains)
{
    static const uint8_t zeros[WORD_HASH_BYTES];
    return chains->libdeflate && chains->size >= sizeof zeros &&
           memcmp(chains->data, zeros, sizeof zeros) == 0;
}

void rdz_chains_start(rdz_chains *chains, const rdz_rows *rows, const rdz_chains_setup *setup)
{
    const rdz_hash_kind hash = setup->hash;
    clear_tables(chains);
    chains->data = rows->data;
    chains->size = (uint32_t)rows->size;
    chains->max_distance = setup->max_distance;
    chains->hash_bits = hash == RDZ_HASH_ZLIB ? ZLIB_HASH_BITS : RDZ_MAX_HASH_BITS;
    chains->searches = 0;
    chains->libdeflate = hash == RDZ_HASH_LIBDEFLATE;
    chains->may_skip = setup->may_skip;
    chains->first = can_match_start(chains) ? 0 : 1;

    bool hashes_words = hash == RDZ_HASH_ZLIB_NG || hash == RDZ_HASH_LIBDEFLATE;
    chains->writer_table.hashed_bytes = hashes_words ? WORD_HASH_BYTES : RDZ_MIN_MATCH;
    chains->writer_table.inserted = chains->first;
    chains->long_table.hashed_bytes = RDZ_LONG_HASH_BYTES;
    chains->long_table.inserted = 0;

    chains->use_runs = setup->is_thorough && rdz_is_mostly_runs(chains->data, chains->size);
    chains->inserted_run = 0;
    chains->searched_run = 0;
    if (chains->use_runs)
        rdz_run_index_start(&chains->run_index, chains->data, chains->size);
}

/* Makes `at` the head of a chain, and gives its link to the old head. */
static uint16_t replace_head(uint32_t *head, uint32_t at)
{
    uint32_t distance = *head ? at + 1 - *head : UINT16_MAX;
    *head = at + 1;
    return (uint16_t)(distance < UINT16_MAX ? distance : UINT16_MAX);
}

static inline void insert_position(rdz_hash_table *table, uint32_t hash, uint32_t at)
{
    uint16_t link = replace_head(&table->heads[hash], at);
    RDZ_NODE(table, at).link = link;
    /* A link that leaves the window starts a new chain, at depth 0. The mask saves a branch. */
    int in_window = -(link < RDZ_WINDOW);
    RDZ_NODE(table, at).depth = (uint16_t)((RDZ_NODE(table, at - link).depth + 1) & in_window);
}

/* Inserts positions that all have one hash, so that each but the first links to the one before.
 * The last batch may write nodes beyond `end`, which are not yet in use. */
static inline void insert_alike(rdz_hash_table *table, uint32_t hash, uint32_t first, uint32_t end)
{
    static const rdz_chain_node batch[NODE_BATCH] = {
        {1, 1}, {1, 2},  {1, 3},  {1, 4},  {1, 5},  {1, 6},  {1, 7},  {1, 8},
        {1, 9}, {1, 10}, {1, 11}, {1, 12}, {1, 13}, {1, 14}, {1, 15}, {1, 16}};
    insert_position(table, hash, first);
    table->heads[hash] = end;
    uint16_t depth = RDZ_NODE(table, first).depth;
    uint32_t at = first + 1;
    for (; at < end && at % RDZ_CHAIN_RING <= RDZ_CHAIN_RING - NODE_BATCH; at += NODE_BATCH) {
        rdz_chain_node *nodes = &RDZ_NODE(table, at);
        for (int i = 0; i < NODE_BATCH; i++) {
            nodes[i].link = batch[i].link;
            nodes[i].depth = (uint16_t)(depth + batch[i].depth);
        }
        depth += NODE_BATCH;
    }
    for (; at < end; at++) { /* a batch would cross the end of the ring */
        depth++;
        RDZ_NODE(table, at) = (rdz_chain_node){.link = 1, .depth = depth};
    }
}

static inline uint32_t three_bytes_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
}

/* The writer's hash of a position. Here and below, `hashed_bytes` is that of the writer's table. It
 * is an argument so that each loop is compiled for a constant. */
RDZ_INLINE uint32_t hash_at(const rdz_chains *chains, uint32_t at, uint32_t hashed_bytes)
{
    const uint8_t *bytes = chains->data + at;
    if (hashed_bytes == WORD_HASH_BYTES) {
        const uint32_t factor = chains->libdeflate ? LIBDEFLATE_HASH_FACTOR : ZLIB_NG_HASH_FACTOR;
        const uint32_t four_bytes = three_bytes_at(bytes) | (uint32_t)bytes[3] << 24;
        return four_bytes * factor >> (32 - RDZ_MAX_HASH_BITS);
    }
    const uint32_t shift = (chains->hash_bits + RDZ_MIN_MATCH - 1) / RDZ_MIN_MATCH;
    uint32_t hash = bytes[0];
    hash = hash << shift ^ bytes[1];
    hash = hash << shift ^ bytes[2];
    return hash & ((1U << chains->hash_bits) - 1);
}

RDZ_INLINE void insert_each(rdz_chains *chains, uint32_t first, uint32_t end, uint32_t hashed_bytes)
{
    for (uint32_t at = first; at < end; at++)
        insert_position(&chains->writer_table, hash_at(chains, at, hashed_bytes), at);
}

/* All the positions of a run have one hash, but for the last few, which reach into the next. */
RDZ_INLINE void insert_by_runs(rdz_chains *chains, uint32_t first, uint32_t end,
                               uint32_t hashed_bytes)
{
    rdz_run_index *index = &chains->run_index;
    rdz_run_index_cover(index, end);
    uint32_t run = rdz_run_at(index, chains->inserted_run, first);
    for (uint32_t at = first; at < end; run++) {
        const uint32_t run_end = rdz_run(index, run + 1)->start;
        if (at + hashed_bytes <= run_end) {
            const uint32_t alike_end = rdz_at_most(run_end - hashed_bytes + 1, end);
            insert_alike(&chains->writer_table, hash_at(chains, at, hashed_bytes), at, alike_end);
            at = alike_end;
        }
        const uint32_t stop = rdz_at_most(run_end, end);
        insert_each(chains, at, stop, hashed_bytes);
        at = stop;
    }
    chains->inserted_run = run - 1;
}

RDZ_INLINE void insert_range(rdz_chains *chains, uint32_t first, uint32_t end,
                             uint32_t hashed_bytes)
{
    if (!chains->use_runs) {
        insert_each(chains, first, end, hashed_bytes);
        return;
    }
    for (uint32_t at = first; at < end; at += INSERT_STRIDE)
        insert_by_runs(chains, at, rdz_at_most(at + INSERT_STRIDE, end), hashed_bytes);
}

static void insert_into_short_table(rdz_chains *chains, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++) {
        uint32_t product = three_bytes_at(chains->data + at) * LIBDEFLATE_HASH_FACTOR;
        uint32_t *head = &chains->short_heads[product >> (32 - RDZ_SHORT_HASH_BITS)];
        chains->short_links[at % RDZ_SHORT_RING] = replace_head(head, at);
    }
}

void rdz_chains_insert(rdz_chains *chains, uint32_t end)
{
    rdz_hash_table *table = &chains->writer_table;
    const uint32_t first = table->inserted;
    table->inserted = end;
    if (chains->size < table->hashed_bytes)
        return;
    end = rdz_at_most(end, chains->size - table->hashed_bytes + 1);
    if (chains->libdeflate)
        insert_into_short_table(chains, first, end);
    if (table->hashed_bytes == WORD_HASH_BYTES)
        insert_range(chains, first, end, WORD_HASH_BYTES);
    else
        insert_range(chains, first, end, RDZ_MIN_MATCH);
}

void rdz_chains_skip(rdz_chains *chains, uint32_t end)
{
    rdz_hash_table *table = &chains->writer_table;
    if (chains->use_runs)
        for (uint32_t at = table->inserted; at < end; at++)
            RDZ_NODE(table, at).link = RDZ_SKIPPED;
    if (table->inserted < end)
        table->inserted = end;
}

void rdz_chains_fill_long_table(rdz_chains *chains, uint32_t at)
{
    rdz_hash_table *table = &chains->long_table;
    uint32_t next = table->inserted;
    if (next + RDZ_WINDOW < at)
        next = at - RDZ_WINDOW;
    for (; next < at + RDZ_MAX_MATCH && next + sizeof(uint64_t) <= chains->size; next++) {
        uint64_t bytes;
        memcpy(&bytes, chains->data + next, sizeof bytes);
        insert_position(table, (uint32_t)(bytes * LONG_HASH_FACTOR >> (64 - LONG_HASH_BITS)), next);
    }
    table->inserted = next;
}
