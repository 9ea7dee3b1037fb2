/* Hash chains that find the same matches as a Deflate writer's. */
#include "codec/file/deflate/chains.h"

#include "lib/base/bitmap.h"

/* These two change only the speed. */
enum {
    INSERT_AHEAD = 2 * RDZ_MAX_MATCH,
    SHORT_CHAIN = 16
};

void rdz_chains_start(rdz_chains *chains, const rdz_rows *rows, rdz_hash_kind hash, uint32_t reach,
                      bool skips)
{
    /* Tables that were never used are zero, and are left untouched. */
    memset(chains->heads, 0, sizeof *chains->heads << chains->hash_bits);
    if (chains->libdeflate)
        memset(chains->short_heads, 0, sizeof chains->short_heads);
    chains->data = rows->data;
    chains->size = (uint32_t)rows->size;
    chains->reach = reach;
    chains->hash_bits = hash == RDZ_HASH_ZLIB ? 15 : 16;
    chains->hashed_bytes = RDZ_MIN_MATCH + (hash >= RDZ_HASH_ZLIB_NG);
    chains->libdeflate = hash == RDZ_HASH_LIBDEFLATE;
    chains->skips = skips;
    /* To zlib, position 0 means none. libdeflate files it as if it held zeros. */
    chains->inserted = chains->first =
        !chains->libdeflate || rows->size < 4 || memcmp(rows->data, "\0\0\0", 4) != 0;
}

static uint16_t push(uint32_t *head, uint32_t at)
{
    uint32_t distance = *head ? at + 1 - *head : UINT16_MAX;
    *head = at + 1;
    return (uint16_t)(distance < UINT16_MAX ? distance : UINT16_MAX);
}

#define PLACE(at) (chains->places[(at) % RDZ_CHAIN_RING])

static inline void enter(rdz_chains *chains, uint32_t hash, uint32_t at)
{
    uint16_t link = PLACE(at).link = push(&chains->heads[hash], at);
    PLACE(at).rank = (uint16_t)((PLACE(at - link).rank + 1) & -(link < RDZ_WINDOW));
}

/* Enters the positions before `end`, as far as they have the bytes that a hash needs. */
static void insert(rdz_chains *chains, uint32_t end)
{
    uint32_t at = chains->inserted, last = chains->size - chains->hashed_bytes;
    const uint8_t *bytes = chains->data + at;
    chains->inserted = end;
    if (chains->size < chains->hashed_bytes)
        return;
    last = last < end ? last : end - 1;
    if (chains->hashed_bytes > RDZ_MIN_MATCH) {
        const uint32_t factor = chains->libdeflate ? 0x1e35a7bd : 0x9e3779b1;
        for (; at <= last; at++, bytes++) {
            uint32_t three = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
            if (chains->libdeflate)
                chains->short_links[at % RDZ_SHORT_RING] =
                    push(&chains->short_heads[three * factor >> 17], at);
            enter(chains, (three | (uint32_t)bytes[3] << 24) * factor >> 16, at);
        }
        return;
    }
    const uint32_t shift = (chains->hash_bits + 2) / 3, mask = (1U << chains->hash_bits) - 1;
    for (; at <= last; at++, bytes++)
        enter(chains, (((uint32_t)bytes[0] << shift ^ bytes[1]) << shift ^ bytes[2]) & mask, at);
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
    uint32_t offset;   /* from `at`, of the position whose chain is followed */
    uint32_t compared; /* the offsets whose chains have been weighed */
} search_state;

/* A match of `least` bytes shares the hash of every position inside it, so any of their chains
 * leads to it. This moves to a much shorter one, which saves most steps on a blank background. */
static void choose_chain(const rdz_chains *chains, search_state *s)
{
    uint32_t shortest = PLACE(s->at + s->offset).rank;
    for (; shortest > SHORT_CHAIN && s->compared + chains->hashed_bytes <= s->least; s->compared++)
        if (2U * PLACE(s->at + s->compared).rank < shortest) {
            s->offset = s->compared;
            shortest = PLACE(s->at + s->offset).rank;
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
    const uint32_t rank = PLACE(s->at).rank, from = s->at + s->offset;
    const uint32_t head = chains->hashed_bytes - 2, tail = s->least - 2;
    for (; distance <= s->reach; distance += PLACE(from - distance).link) {
        const uint8_t *there = here - distance;
        uint32_t differs = pair_differs(here, there) | pair_differs(here + head, there + head);
        uint32_t steps = (uint16_t)(rank - PLACE(s->at - distance).rank);
        if ((steps & -(uint32_t)(!s->offset | !differs)) > s->chain)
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

rdz_token rdz_chains_search(rdz_chains *chains, uint32_t at, uint32_t least, uint32_t chain,
                            uint32_t nice)
{
    const bool libdeflate = chains->libdeflate, ahead = !chains->skips;
    uint32_t most = chains->size - at < RDZ_MAX_MATCH ? chains->size - at : RDZ_MAX_MATCH;
    if (chains->inserted <= at + (ahead ? RDZ_MAX_MATCH : 0))
        insert(chains, at + (ahead ? INSERT_AHEAD : 1));
    if (most < least || most < chains->hashed_bytes + libdeflate || at <= chains->first)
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
    search_state s = {at, least, most, reach, chain, 0, 1};
    for (uint32_t passed = 0, distance = PLACE(at).link; distance <= reach;) {
        uint32_t offset = s.offset;
        if (ahead)
            choose_chain(chains, &s);
        if (s.offset != offset)
            for (distance = 0; distance <= passed;)
                distance += PLACE(at + s.offset - distance).link;
        rdz_token match = follow_chain(chains, &s, distance);
        if (!match.distance)
            break;
        best = match;
        if (match.length >= nice || match.length == most)
            break;
        s.least = match.length + 1U;
        passed = match.distance;
        distance = passed + PLACE(at + s.offset - passed).link;
    }
    return best;
}
