/* The search of a Deflate writer's hash chains, with shortcuts that leave its result the same.
 *
 * On a blank background nearly all positions have one hash, and following their chain takes
 * thousands of steps for each token. But the match that the writer finds can be reached by other
 * ways:
 *   - A match shares the hash of every position inside it, so the chain of any of those positions
 *     leads to it. The search follows whichever is much the shortest.
 *   - A second table hashes eight bytes, so its chains hold only the candidates for long matches.
 *   - In data that is mostly runs, an index of the runs does that better (run_index.h).
 *
 * A shortcut must not find a match that the writer would have given up before reaching. So each
 * position records its depth on the writer's chain. The difference of two depths is the number of
 * steps that the writer takes from one position to the other. */
#include "codec/recipe/packings/deflate/chains.h"

#include "lib/base/bitmap.h"

/* These change only the speed. */
enum {
    INSERT_AHEAD = 2 * RDZ_MAX_MATCH,
    SHORT_CHAIN = 16,     /* a chain that is no longer than this is not worth leaving */
    LONG_CHAIN = 64,      /* one that is longer than this is worth the long table, */
    BYTES_PER_SEARCH = 5, /* if the tokens so far have averaged at least this length, */
    LONG_SEARCH = 1024    /* or if the writer tries at least so many positions */
};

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
    uint32_t depth;      /* of that position on the writer's chain */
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
    uint32_t shortest = RDZ_NODE(table, search->at + search->offset).depth;
    while (shortest > SHORT_CHAIN &&
           search->next_offset + table->hashed_bytes <= search->min_length) {
        uint32_t depth = RDZ_NODE(table, search->at + search->next_offset).depth;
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
    return distance + RDZ_NODE(search->table, search->at + search->offset - distance).link;
}

/* Gives 0 if the two bytes at a are those at b. */
static inline uint32_t pair_differs(const uint8_t *a, const uint8_t *b)
{
    uint16_t from_a, from_b;
    memcpy(&from_a, a, sizeof from_a);
    memcpy(&from_b, b, sizeof from_b);
    return (uint32_t)(from_a ^ from_b);
}

#define TOO_DEEP UINT32_MAX

/* Gives the length of the match at a distance if that is min_length or more, and otherwise some
 * lesser number. TOO_DEEP means that the writer gives up before it gets this far. This is the hot
 * path, so its tests are joined by | and &, which need fewer branches than || and && do. */
RDZ_INLINE uint32_t try_candidate(const rdz_chains *chains, const search_state *search,
                                  uint32_t distance, bool on_writers_chain)
{
    const rdz_hash_table *writer_table = &chains->writer_table;
    const uint8_t *here = chains->data + search->at;
    const uint8_t *there = here - distance;
    const uint32_t hash_end = writer_table->hashed_bytes - 2; /* the last pair that is hashed */
    const uint32_t match_end = search->min_length - 2;        /* the last that must match */
    const uint32_t start_differs =
        pair_differs(here, there) | pair_differs(here + hash_end, there + hash_end);

    /* The depths can be compared only if the candidate is on the writer's chain too. */
    uint32_t steps =
        (uint16_t)(search->depth - RDZ_NODE(writer_table, search->at - distance).depth);
    uint32_t comparable = -(uint32_t)(on_writers_chain | !start_differs);
    if ((steps & comparable) > search->max_chain)
        return TOO_DEEP;

    if (start_differs | pair_differs(here + match_end, there + match_end) |
        pair_differs(here + match_end / 2, there + match_end / 2))
        return 0;
    return common_length(here, there, search->max_length);
}

/* Gives the first match of min_length or more from `distance` on, or a literal. */
static inline rdz_token follow_chain(const rdz_chains *chains, const search_state *search,
                                     uint32_t distance)
{
    const bool writers_chain = !search->offset && search->table == &chains->writer_table;
    for (; distance <= search->max_distance; distance = next_distance(search, distance)) {
        uint32_t length = try_candidate(chains, search, distance, writers_chain);
        if (length == TOO_DEEP)
            break;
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
    if (chains->may_skip || nice_length < RDZ_LONG_HASH_BYTES ||
        search->max_length < RDZ_LONG_HASH_BYTES)
        return false;
    bool long_tokens = search->at / BYTES_PER_SEARCH >= chains->searches;
    return (long_tokens || search->max_chain >= LONG_SEARCH) && search->depth > LONG_CHAIN;
}

static rdz_token search_by_long_table(rdz_chains *chains, const search_state *search,
                                      uint32_t nice_length, rdz_token best)
{
    search_state long_search = *search;
    long_search.table = &chains->long_table;
    if (long_search.min_length < RDZ_LONG_HASH_BYTES)
        long_search.min_length = RDZ_LONG_HASH_BYTES;
    rdz_chains_fill_long_table(chains, search->at);
    rdz_token match = best_match(chains, long_search, nice_length, RDZ_LITERAL);
    if (rdz_is_match(match) || search->min_length >= RDZ_LONG_HASH_BYTES)
        return match;
    /* There is no long match, so a match of one byte less cannot be beaten. */
    return best_match(chains, *search, RDZ_LONG_HASH_BYTES - 1, best);
}

/* As best_match, along a tier's chain of the run with this number. */
static inline rdz_token best_match_in_tier(const rdz_chains *chains, search_state search,
                                           uint32_t nice_length, unsigned tier, uint32_t number)
{
    const rdz_run_index *index = &chains->run_index;
    const rdz_byte_run *run = rdz_run(index, number);
    rdz_token best = RDZ_LITERAL;
    uint32_t back = run->links[tier];
    while (back <= RDZ_WINDOW) {
        const rdz_byte_run *earlier = rdz_run(index, number - back);
        back += earlier->links[tier];
        const uint32_t distance = run->start - earlier->start;
        if (distance > search.max_distance)
            break;
        if (RDZ_NODE(&chains->writer_table, search.at - distance).link == RDZ_SKIPPED)
            continue;
        const uint32_t length = try_candidate(chains, &search, distance, false);
        if (length == TOO_DEEP)
            break;
        if (length < search.min_length)
            continue;
        best = (rdz_token){(uint16_t)length, (uint16_t)distance};
        if (length >= nice_length)
            break;
        search.min_length = length + 1;
    }
    return best;
}

/* A tier has all the matches that reach over the runs that it hashes. So the first tier to give a
 * match gives the best one, and each that gives none limits the length that is still sought. */
static rdz_token search_by_runs(rdz_chains *chains, const search_state *search,
                                uint32_t nice_length, rdz_token best)
{
    rdz_run_index *index = &chains->run_index;
    rdz_run_index_cover(index, search->at);
    chains->searched_run = rdz_run_at(index, chains->searched_run, search->at);
    const uint32_t next_run = chains->searched_run + 1;
    nice_length = rdz_at_most(nice_length, search->max_length);
    for (unsigned tier = 0; tier < RDZ_RUN_TIERS; tier++) {
        const uint32_t last_hashed = rdz_run(index, next_run + rdz_runs_in_tier[tier])->start;
        const uint32_t reach = last_hashed + 1 - search->at;
        if (reach > nice_length) /* the writer may stop at a match that the tier lacks */
            continue;
        search_state in_tier = *search;
        if (in_tier.min_length < reach)
            in_tier.min_length = reach;
        rdz_token match = best_match_in_tier(chains, in_tier, nice_length, tier, next_run);
        if (rdz_is_match(match))
            return match;
        if (search->min_length >= reach)
            return best;
        nice_length = reach - 1;
    }
    return best_match(chains, *search, nice_length, best);
}

rdz_token rdz_chains_search(rdz_chains *chains, uint32_t at, uint32_t min_length,
                            uint32_t max_chain, uint32_t nice_length)
{
    /* choose_chain needs all the positions that a match can cover. Chains that may skip do without
     * it, and must not insert what the writer might leave out. */
    uint32_t last_needed = chains->may_skip ? at : at + RDZ_MAX_MATCH;
    if (chains->writer_table.inserted <= last_needed)
        rdz_chains_insert(chains, chains->may_skip ? at + 1 : at + INSERT_AHEAD);

    /* libdeflate hashes one position ahead, so it needs one more byte than its hash does. */
    uint32_t bytes_needed = chains->writer_table.hashed_bytes + chains->libdeflate;
    uint32_t max_length = rdz_at_most(chains->size - at, RDZ_MAX_MATCH);
    if (max_length < min_length || max_length < bytes_needed || at <= chains->first)
        return RDZ_LITERAL;
    chains->searches++;
    search_state search = {.at = at,
                           .depth = RDZ_NODE(&chains->writer_table, at).depth,
                           .min_length = min_length,
                           .max_length = max_length,
                           .max_distance = rdz_at_most(at - chains->first, chains->max_distance),
                           .max_chain = max_chain,
                           .table = &chains->writer_table,
                           .next_offset = 1};

    rdz_token best = RDZ_LITERAL;
    if (chains->libdeflate && min_length == RDZ_MIN_MATCH) {
        best = short_match(chains, &search);
        search.min_length++;
    }
    if (chains->use_runs)
        return search_by_runs(chains, &search, nice_length, best);
    if (use_long_table(chains, &search, nice_length))
        return search_by_long_table(chains, &search, nice_length, best);
    return best_match(chains, search, nice_length, best);
}
