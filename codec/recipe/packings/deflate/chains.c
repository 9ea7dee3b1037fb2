/* The search of a Deflate writer's hash chains, with two shortcuts that leave its result the same.
 *
 * On a blank background nearly all positions have one hash, and following their chain takes
 * thousands of steps for each token. But the match that the writer finds can be reached by other
 * ways:
 *   - A match shares the hash of every position inside it, so the chain of any of those positions
 *     leads to it. The search follows whichever is much the shortest.
 *   - A second table hashes eight bytes, so its chains hold only the candidates for long matches.
 *
 * A shortcut must not find a match that the writer would have given up before reaching. So each
 * position records its depth on the writer's chain. The difference of two depths is the number of
 * steps that the writer takes from one position to the other. */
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
    INSERT_AHEAD = 2 * RDZ_MAX_MATCH,
    SHORT_CHAIN = 16,     /* a chain that is no longer than this is not worth leaving */
    LONG_CHAIN = 64,      /* one that is longer than this is worth the long table, */
    BYTES_PER_SEARCH = 5, /* if the tokens so far have averaged at least this length, */
    LONG_SEARCH = 1024,   /* or if the writer tries at least so many positions */
    LONG_HASH_BITS = 15,
    LONG_HASH_BYTES = sizeof(uint64_t)
};
#define LONG_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

#define NODE(table, at) ((table)->nodes[(at) % RDZ_CHAIN_RING])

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

void rdz_chains_start(rdz_chains *chains, const rdz_rows *rows, rdz_hash_kind hash,
                      uint32_t max_distance, bool may_skip)
{
    clear_tables(chains);
    chains->data = rows->data;
    chains->size = (uint32_t)rows->size;
    chains->max_distance = max_distance;
    chains->hash_bits = hash == RDZ_HASH_ZLIB ? ZLIB_HASH_BITS : RDZ_MAX_HASH_BITS;
    chains->searches = 0;
    chains->libdeflate = hash == RDZ_HASH_LIBDEFLATE;
    chains->may_skip = may_skip;
    chains->first = can_match_start(chains) ? 0 : 1;

    bool hashes_words = hash == RDZ_HASH_ZLIB_NG || hash == RDZ_HASH_LIBDEFLATE;
    chains->writer_table.hashed_bytes = hashes_words ? WORD_HASH_BYTES : RDZ_MIN_MATCH;
    chains->writer_table.inserted = chains->first;
    chains->long_table.hashed_bytes = LONG_HASH_BYTES;
    chains->long_table.inserted = 0;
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
    NODE(table, at).link = link;
    /* A link that leaves the window starts a new chain, at depth 0. The mask saves a branch. */
    int in_window = -(link < RDZ_WINDOW);
    NODE(table, at).depth = (uint16_t)((NODE(table, at - link).depth + 1) & in_window);
}

static void insert_by_shifting(rdz_chains *chains, uint32_t first, uint32_t last)
{
    const uint32_t shift = (chains->hash_bits + RDZ_MIN_MATCH - 1) / RDZ_MIN_MATCH;
    const uint32_t mask = (1U << chains->hash_bits) - 1;
    const uint8_t *bytes = chains->data + first;
    for (uint32_t at = first; at <= last; at++, bytes++) {
        uint32_t hash = bytes[0];
        hash = hash << shift ^ bytes[1];
        hash = hash << shift ^ bytes[2];
        insert_position(&chains->writer_table, hash & mask, at);
    }
}

static void insert_by_multiplying(rdz_chains *chains, uint32_t first, uint32_t last)
{
    const uint32_t factor = chains->libdeflate ? LIBDEFLATE_HASH_FACTOR : ZLIB_NG_HASH_FACTOR;
    const uint8_t *bytes = chains->data + first;
    for (uint32_t at = first; at <= last; at++, bytes++) {
        uint32_t three_bytes = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
        if (chains->libdeflate) {
            uint32_t short_hash = three_bytes * factor >> (32 - RDZ_SHORT_HASH_BITS);
            chains->short_links[at % RDZ_SHORT_RING] =
                replace_head(&chains->short_heads[short_hash], at);
        }
        uint32_t four_bytes = three_bytes | (uint32_t)bytes[3] << 24;
        insert_position(&chains->writer_table, four_bytes * factor >> (32 - RDZ_MAX_HASH_BITS), at);
    }
}

/* Inserts the positions before `end` into the writer's table, as far as they have bytes to hash. */
static void insert_up_to(rdz_chains *chains, uint32_t end)
{
    rdz_hash_table *table = &chains->writer_table;
    uint32_t first = table->inserted;
    table->inserted = end;
    if (chains->size < table->hashed_bytes)
        return;
    uint32_t last = chains->size - table->hashed_bytes;
    if (last >= end)
        last = end - 1;
    if (table->hashed_bytes == WORD_HASH_BYTES)
        insert_by_multiplying(chains, first, last);
    else
        insert_by_shifting(chains, first, last);
}

/* The long table is filled only when it is used, with what a search at `at` may need. */
static void fill_long_table(rdz_chains *chains, uint32_t at)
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

static uint32_t common_length(const uint8_t *a, const uint8_t *b, uint32_t max_length)
{
    uint32_t length = 0;
    for (; length + sizeof(uint64_t) <= max_length; length += sizeof(uint64_t)) {
        uint64_t from_a, from_b;
        memcpy(&from_a, a + length, sizeof from_a);
        memcpy(&from_b, b + length, sizeof from_b);
        if (from_a != from_b)
            return length + (uint32_t)__builtin_clzll(rdz_big_endian(from_a ^ from_b)) / 8;
    }
    while (length < max_length && a[length] == b[length])
        length++;
    return length;
}

typedef struct {
    uint32_t at;
    uint32_t min_length; /* it rises with each match that is found */
    uint32_t max_length, max_distance, max_chain;
    const rdz_hash_table *table;
    uint32_t offset;      /* the search follows the chain of position `at` + `offset` */
    uint32_t next_offset; /* the first whose chain has not yet been considered */
} search_state;

/* Moves to the chain of a later position within min_length, if that is under half as long. */
static void choose_chain(search_state *search)
{
    const rdz_hash_table *table = search->table;
    uint32_t shortest = NODE(table, search->at + search->offset).depth;
    while (shortest > SHORT_CHAIN &&
           search->next_offset + table->hashed_bytes <= search->min_length) {
        uint32_t depth = NODE(table, search->at + search->next_offset).depth;
        if (2 * depth < shortest) {
            search->offset = search->next_offset;
            shortest = depth;
        }
        search->next_offset++;
    }
}

/* Given the distance of one candidate on the chain that is followed, gives that of the next. */
static inline uint32_t next_distance(const search_state *search, uint32_t distance)
{
    return distance + NODE(search->table, search->at + search->offset - distance).link;
}

/* Gives 0 if the two bytes at a are those at b. */
static inline uint32_t pair_differs(const uint8_t *a, const uint8_t *b)
{
    uint16_t from_a, from_b;
    memcpy(&from_a, a, sizeof from_a);
    memcpy(&from_b, b, sizeof from_b);
    return (uint32_t)(from_a ^ from_b);
}

/* Gives the first match of min_length or more from `distance` on, or a literal. This is the hot
 * loop, so its tests are joined by | and &, which need fewer branches than || and && do. */
static inline rdz_token follow_chain(const rdz_chains *chains, const search_state *search,
                                     uint32_t distance)
{
    const rdz_hash_table *writer_table = &chains->writer_table;
    const uint8_t *here = chains->data + search->at;
    const uint32_t depth = NODE(writer_table, search->at).depth;
    const uint32_t hash_end = writer_table->hashed_bytes - 2; /* the last pair that is hashed */
    const uint32_t match_end = search->min_length - 2;        /* the last that must match */
    const bool writers_chain = !search->offset && search->table == writer_table;
    for (; distance <= search->max_distance; distance = next_distance(search, distance)) {
        const uint8_t *there = here - distance;
        uint32_t start_differs =
            pair_differs(here, there) | pair_differs(here + hash_end, there + hash_end);

        /* The depths can be compared only if the candidate is on the writer's chain too. */
        uint32_t steps = (uint16_t)(depth - NODE(writer_table, search->at - distance).depth);
        uint32_t comparable = -(uint32_t)(writers_chain | !start_differs);
        if ((steps & comparable) > search->max_chain)
            break;

        if (start_differs | pair_differs(here + match_end, there + match_end) |
            pair_differs(here + match_end / 2, there + match_end / 2))
            continue;
        uint32_t length = common_length(here, there, search->max_length);
        if (length >= search->min_length)
            return (rdz_token){(uint16_t)length, (uint16_t)distance};
    }
    return RDZ_LITERAL;
}

/* Finds ever longer matches, and gives the last of them, or `best` if there is none. */
static rdz_token best_match(const rdz_chains *chains, search_state search, uint32_t nice_length,
                            rdz_token best)
{
    uint32_t tried = 0; /* the candidates up to this distance have been tried */
    uint32_t distance = next_distance(&search, 0);
    while (distance <= search.max_distance) {
        uint32_t old_offset = search.offset;
        if (!chains->may_skip)
            choose_chain(&search);
        if (search.offset != old_offset) {
            distance = 0;
            while (distance <= tried)
                distance = next_distance(&search, distance);
        }
        rdz_token match = follow_chain(chains, &search, distance);
        if (!rdz_is_match(match))
            break;
        best = match;
        if (match.length >= nice_length || match.length == search.max_length)
            break;
        search.min_length = match.length + 1U;
        tried = match.distance;
        distance = next_distance(&search, tried);
    }
    return best;
}

/* The match of three bytes that libdeflate finds in its short table, or a literal. */
static rdz_token short_match(const rdz_chains *chains, const search_state *search)
{
    uint16_t distance = chains->short_links[search->at % RDZ_SHORT_RING];
    const uint8_t *here = chains->data + search->at;
    if (distance > search->max_distance || memcmp(here, here - distance, RDZ_MIN_MATCH) != 0)
        return RDZ_LITERAL;
    return (rdz_token){RDZ_MIN_MATCH, distance};
}

/* The long table pays where matches are long, since most steps along the writer's chain then fail.
 * It cannot be used if the writer would stop at a match that is too short to be in it. */
static bool use_long_table(const rdz_chains *chains, const search_state *search,
                           uint32_t nice_length)
{
    if (chains->may_skip || nice_length < LONG_HASH_BYTES || search->max_length < LONG_HASH_BYTES)
        return false;
    bool long_tokens = search->at / BYTES_PER_SEARCH >= chains->searches;
    return (long_tokens || search->max_chain >= LONG_SEARCH) &&
           NODE(&chains->writer_table, search->at).depth > LONG_CHAIN;
}

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

rdz_token rdz_chains_search(rdz_chains *chains, uint32_t at, uint32_t min_length,
                            uint32_t max_chain, uint32_t nice_length)
{
    /* choose_chain needs all the positions that a match can cover. Chains that may skip do without
     * it, and must not insert what the writer might leave out. */
    uint32_t last_needed = chains->may_skip ? at : at + RDZ_MAX_MATCH;
    if (chains->writer_table.inserted <= last_needed)
        insert_up_to(chains, chains->may_skip ? at + 1 : at + INSERT_AHEAD);

    /* libdeflate hashes one position ahead, so it needs one more byte than its hash does. */
    uint32_t bytes_needed = chains->writer_table.hashed_bytes + chains->libdeflate;
    uint32_t max_length = at_most(chains->size - at, RDZ_MAX_MATCH);
    if (max_length < min_length || max_length < bytes_needed || at <= chains->first)
        return RDZ_LITERAL;
    chains->searches++;
    search_state search = {.at = at,
                           .min_length = min_length,
                           .max_length = max_length,
                           .max_distance = at_most(at - chains->first, chains->max_distance),
                           .max_chain = max_chain,
                           .table = &chains->writer_table,
                           .next_offset = 1};

    rdz_token best = RDZ_LITERAL;
    if (chains->libdeflate && min_length == RDZ_MIN_MATCH) {
        best = short_match(chains, &search);
        search.min_length++;
    }
    if (use_long_table(chains, &search, nice_length)) {
        search_state long_search = search;
        long_search.table = &chains->long_table;
        if (long_search.min_length < LONG_HASH_BYTES)
            long_search.min_length = LONG_HASH_BYTES;
        fill_long_table(chains, at);
        rdz_token match = best_match(chains, long_search, nice_length, RDZ_LITERAL);
        if (rdz_is_match(match) || search.min_length >= LONG_HASH_BYTES)
            return match;
        /* There is no long match, so a match of one byte less cannot be beaten. */
        nice_length = LONG_HASH_BYTES - 1;
    }
    return best_match(chains, search, nice_length, best);
}
