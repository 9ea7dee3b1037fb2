/* Hash chains that find the same matches as a Deflate writer's. */
#include "codec/recipe/deflate/chains.h"

#include "lib/base/bitmap.h"

/* These change only the speed. */
enum {
    INSERT_AHEAD = 2 * RDZ_MAX_MATCH,
    SHORT_CHAIN = 16,
    LONG_CHAIN = 64,
    DEEP_SEARCH = 1024,
    PLAIN_DATA = 5, /* bytes a search */
    LONG_HASH_BITS = 15
};

void rdz_chains_start(rdz_chains *chains, const rdz_rows *rows, rdz_hash_kind hash, uint32_t reach,
                      bool skips)
{
    /* Tables that were never used are zero, and are left untouched. */
    memset(chains->own.heads, 0, sizeof *chains->own.heads << chains->hash_bits);
    if (chains->libdeflate)
        memset(chains->short_heads, 0, sizeof chains->short_heads);
    if (chains->longer.inserted)
        memset(chains->longer.heads, 0, sizeof *chains->longer.heads << LONG_HASH_BITS);
    chains->longer.inserted = 0;
    chains->longer.hashed_bytes = sizeof(uint64_t);
    chains->data = rows->data;
    chains->size = (uint32_t)rows->size;
    chains->reach = reach;
    chains->hash_bits = hash == RDZ_HASH_ZLIB ? 15 : 16;
    chains->own.hashed_bytes = RDZ_MIN_MATCH + (hash >= RDZ_HASH_ZLIB_NG);
    chains->libdeflate = hash == RDZ_HASH_LIBDEFLATE;
    chains->skips = skips;
    chains->searches = 0;
    /* To zlib, position 0 means none. libdeflate files it as if it held zeros. */
    chains->own.inserted = chains->first =
        !chains->libdeflate || rows->size < 4 || memcmp(rows->data, "\0\0\0", 4) != 0;
}

static uint16_t push(uint32_t *head, uint32_t at)
{
    uint32_t distance = *head ? at + 1 - *head : UINT16_MAX;
    *head = at + 1;
    return (uint16_t)(distance < UINT16_MAX ? distance : UINT16_MAX);
}

#define PLACE(table, at) ((table)->places[(at) % RDZ_CHAIN_RING])

static inline void enter(rdz_hash_table *table, uint32_t hash, uint32_t at)
{
    uint16_t link = PLACE(table, at).link = push(&table->heads[hash], at);
    PLACE(table, at).rank = (uint16_t)((PLACE(table, at - link).rank + 1) & -(link < RDZ_WINDOW));
}

/* Enters the positions before `end`, as far as they have the bytes that a hash needs. */
static void insert(rdz_chains *chains, uint32_t end)
{
    uint32_t at = chains->own.inserted, last = chains->size - chains->own.hashed_bytes;
    const uint8_t *bytes = chains->data + at;
    chains->own.inserted = end;
    if (chains->size < chains->own.hashed_bytes)
        return;
    last = last < end ? last : end - 1;
    if (chains->own.hashed_bytes > RDZ_MIN_MATCH) {
        const uint32_t factor = chains->libdeflate ? 0x1e35a7bd : 0x9e3779b1;
        for (; at <= last; at++, bytes++) {
            uint32_t three = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
            if (chains->libdeflate)
                chains->short_links[at % RDZ_SHORT_RING] =
                    push(&chains->short_heads[three * factor >> 17], at);
            enter(&chains->own, (three | (uint32_t)bytes[3] << 24) * factor >> 16, at);
        }
        return;
    }
    const uint32_t shift = (chains->hash_bits + 2) / 3, mask = (1U << chains->hash_bits) - 1;
    for (; at <= last; at++, bytes++)
        enter(&chains->own, (((uint32_t)bytes[0] << shift ^ bytes[1]) << shift ^ bytes[2]) & mask,
              at);
}

/* Enters what a search at `at` may need. */
static void insert_longer(rdz_chains *chains, uint32_t at)
{
    rdz_hash_table *table = &chains->longer;
    uint32_t next = table->inserted + RDZ_WINDOW < at ? at - RDZ_WINDOW : table->inserted;
    for (uint64_t bytes; next < at + RDZ_MAX_MATCH && next + sizeof bytes <= chains->size; next++) {
        memcpy(&bytes, chains->data + next, sizeof bytes);
        enter(table, (uint32_t)(bytes * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LONG_HASH_BITS)),
              next);
    }
    table->inserted = next;
}

static uint32_t common_length(const uint8_t *a, const uint8_t *b, uint32_t most)
{
    uint32_t length = 0;
    for (uint64_t x, y; length + sizeof x <= most; length += sizeof x) {
        memcpy(&x, a + length, sizeof x);
        memcpy(&y, b + length, sizeof y);
        if (x != y)
            return length + (uint32_t)__builtin_clzll(rdz_big_endian(x ^ y)) / 8;
    }
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

typedef struct {
    uint32_t at, least, most, reach, chain;
    const rdz_hash_table *table;
    uint32_t offset;   /* from `at`, of the position whose chain is followed */
    uint32_t compared; /* the offsets whose chains have been weighed */
} search_state;

/* A match of `least` bytes shares the hash of every position inside it, so any of their chains
 * leads to it. This moves to a much shorter one, which saves most steps on a blank background. */
static void choose_chain(search_state *s)
{
    uint32_t shortest = PLACE(s->table, s->at + s->offset).rank;
    for (; shortest > SHORT_CHAIN && s->compared + s->table->hashed_bytes <= s->least;
         s->compared++)
        if (2U * PLACE(s->table, s->at + s->compared).rank < shortest) {
            s->offset = s->compared;
            shortest = PLACE(s->table, s->at + s->offset).rank;
        }
}

/* Not 0 unless the two bytes at a are those at b. */
static inline uint32_t pair_differs(const uint8_t *a, const uint8_t *b)
{
    uint16_t x, y;
    memcpy(&x, a, sizeof x);
    memcpy(&y, b, sizeof y);
    return (uint32_t)(x ^ y);
}

/* The next match along the chain that is long enough, or a literal. The ranks tell whether the
 * writer, which follows the chain of `at` itself, would have come so far. */
static inline rdz_token follow_chain(const rdz_chains *chains, const search_state *s,
                                     uint32_t distance)
{
    const uint8_t *here = chains->data + s->at;
    const uint32_t rank = PLACE(&chains->own, s->at).rank, from = s->at + s->offset;
    const uint32_t head = chains->own.hashed_bytes - 2, tail = s->least - 2;
    const bool own_chain = !s->offset && s->table == &chains->own;
    for (; distance <= s->reach; distance += PLACE(s->table, from - distance).link) {
        const uint8_t *there = here - distance;
        uint32_t differs = pair_differs(here, there) | pair_differs(here + head, there + head);
        uint32_t steps = (uint16_t)(rank - PLACE(&chains->own, s->at - distance).rank);
        if ((steps & -(uint32_t)(own_chain | !differs)) > s->chain)
            break;
        if (differs | pair_differs(here + tail, there + tail) |
            pair_differs(here + tail / 2, there + tail / 2))
            continue;
        uint32_t length = common_length(here, there, s->most);
        if (length >= s->least)
            return (rdz_token){(uint16_t)length, (uint16_t)distance};
    }
    return RDZ_LITERAL;
}

static rdz_token best_match(const rdz_chains *chains, search_state s, uint32_t nice, rdz_token best)
{
    for (uint32_t passed = 0, distance = PLACE(s.table, s.at).link; distance <= s.reach;) {
        uint32_t offset = s.offset;
        if (!chains->skips)
            choose_chain(&s);
        if (s.offset != offset)
            for (distance = 0; distance <= passed;)
                distance += PLACE(s.table, s.at + s.offset - distance).link;
        rdz_token match = follow_chain(chains, &s, distance);
        if (!match.distance)
            break;
        best = match;
        if (match.length >= nice || match.length == s.most)
            break;
        s.least = match.length + 1U;
        passed = match.distance;
        distance = passed + PLACE(s.table, s.at + s.offset - passed).link;
    }
    return best;
}

rdz_token rdz_chains_search(rdz_chains *chains, uint32_t at, uint32_t least, uint32_t chain,
                            uint32_t nice)
{
    const bool libdeflate = chains->libdeflate, ahead = !chains->skips;
    uint32_t most = chains->size - at < RDZ_MAX_MATCH ? chains->size - at : RDZ_MAX_MATCH;
    if (chains->own.inserted <= at + (ahead ? RDZ_MAX_MATCH : 0))
        insert(chains, at + (ahead ? INSERT_AHEAD : 1));
    if (most < least || most < chains->own.hashed_bytes + libdeflate || at <= chains->first)
        return RDZ_LITERAL;
    uint32_t reach = at - chains->first < chains->reach ? at - chains->first : chains->reach;
    rdz_token best = RDZ_LITERAL;
    if (libdeflate && least == RDZ_MIN_MATCH) {
        uint16_t distance = chains->short_links[at % RDZ_SHORT_RING];
        const uint8_t *here = chains->data + at;
        if (distance <= reach && memcmp(here, here - distance, RDZ_MIN_MATCH) == 0)
            best = (rdz_token){RDZ_MIN_MATCH, distance};
        least++;
    }
    search_state s = {at, least, most, reach, chain, &chains->own, 0, 1};
    uint32_t long_match = chains->longer.hashed_bytes;
    /* Where matches are long, three bytes tell little, and most steps along their chain fail. */
    bool plain = at / PLAIN_DATA > chains->searches++ || chain >= DEEP_SEARCH;
    if (ahead && plain && PLACE(s.table, at).rank > LONG_CHAIN && nice >= long_match &&
        most >= long_match) {
        /* If there is a long match, no short one matters. If not, the first of the rest that cannot
         * be beaten ends the search. */
        search_state longer = s;
        longer.table = &chains->longer;
        longer.least = least > long_match ? least : long_match;
        insert_longer(chains, at);
        rdz_token match = best_match(chains, longer, nice, RDZ_LITERAL);
        if (match.distance || least >= long_match)
            return match;
        nice = long_match - 1;
    }
    return best_match(chains, s, nice, best);
}
