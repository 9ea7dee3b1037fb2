/* Predicts the literals and matches that a Deflate writer chooses. The format fixes the constants.
 */
#include "codec/file/matcher.h"

#include "lib/base/integer.h"

#include <string.h>

enum {
    WINDOW = 1 << RDZ_DISTANCE_BITS,
    ZLIB_LOOKAHEAD = 262, /* it waits for this many bytes, and they take room in its window */
    ZLIB_FAR = 4096,      /* a match of three bytes is not worth more distance than this */
    LIBDEFLATE_FAR = 8192,
    FILTERED_MIN_MATCH = 6,

    SAMPLE = 4096, /* the bytes that set a block's first least length */
    FIRST_REVIEW = 10000,
    NEAREST_CHAIN = 4096
};

/* These two change only the speed. */
enum {
    INSERT_AHEAD = 2 * RDZ_MAX_MATCH,
    SHORT_CHAIN = 16
};

const rdz_deflate_writer rdz_deflate_writers[RDZ_DEFLATE_WRITERS] = {
    /* zlib: Z_HUFFMAN_ONLY, levels 1 to 9, and Z_RLE. */
    {RDZ_ZLIB, 0, 0, 0, 258, 0, 258},
    {RDZ_ZLIB, 0, 0, 4, 8, 0, 4},
    {RDZ_ZLIB, 1, 0, 8, 16, 0, 5},
    {RDZ_ZLIB, 1, 0, 32, 32, 0, 6},
    {RDZ_ZLIB, 1, 1, 16, 16, 4, 4},
    {RDZ_ZLIB, 1, 1, 32, 32, 8, 16},
    {RDZ_ZLIB, 2, 1, 128, 128, 8, 16},
    {RDZ_ZLIB, 3, 1, 256, 128, 8, 32},
    {RDZ_ZLIB, 3, 1, 1024, 258, 32, 128},
    {RDZ_ZLIB, 3, 1, 4096, 258, 32, 258},
    {RDZ_ZLIB_RLE, 0, 0, 1, 258, 0, 258},
    /* libdeflate: levels 2 to 9. */
    {RDZ_LIBDEFLATE, 1, 0, 6, 10, 0, 258},
    {RDZ_LIBDEFLATE, 1, 0, 12, 14, 0, 258},
    {RDZ_LIBDEFLATE, 1, 0, 16, 30, 0, 258},
    {RDZ_LIBDEFLATE, 1, 1, 16, 30, 0, 30},
    {RDZ_LIBDEFLATE, 2, 1, 35, 65, 0, 65},
    {RDZ_LIBDEFLATE, 2, 1, 100, 130, 0, 130},
    {RDZ_LIBDEFLATE, 3, 2, 300, 258, 0, 258},
    {RDZ_LIBDEFLATE, 3, 2, 600, 258, 0, 258},
    /* zlib-ng: levels 6 and 7. */
    {RDZ_ZLIB_NG, 2, 0, 128, 128, 0, 256},
    {RDZ_ZLIB_NG, 3, 1, 256, 128, 8, 32}};

static const rdz_token literal = {1, 0};

void rdz_matcher_start(rdz_matcher *matcher, unsigned writer, uint32_t window, const uint8_t *data,
                       uint32_t size, uint32_t row_size)
{
    /* Tables that were never used are zero, and are left untouched. */
    if (matcher->writer)
        memset(matcher->heads, 0, sizeof *matcher->heads << matcher->hash_bits);
    if (matcher->libdeflate)
        memset(matcher->short_heads, 0, sizeof matcher->short_heads);
    memset(matcher, 0, offsetof(rdz_matcher, heads));
    matcher->writer = &rdz_deflate_writers[writer % RDZ_WRITER_FILTERED];
    matcher->data = data;
    matcher->size = size;
    rdz_deflate_library library = matcher->writer->library;
    bool libdeflate = matcher->libdeflate = library == RDZ_LIBDEFLATE;
    bool wide = writer & RDZ_WRITER_WIDE_HASH, hashes_four = library >= RDZ_LIBDEFLATE;
    /* libpng states a smaller window than it used if that holds all the data. */
    window = window >= size || window > WINDOW ? WINDOW : window;
    matcher->reach = libdeflate                ? WINDOW - 1
                     : library == RDZ_ZLIB_RLE ? 1
                     : window > ZLIB_LOOKAHEAD ? window - ZLIB_LOOKAHEAD - 1
                                               : 0;
    matcher->feed = wide ? size : row_size;
    matcher->hash_bits = hashes_four || wide ? 16 : 15;
    matcher->hashed_bytes = RDZ_MIN_MATCH + hashes_four;
    matcher->min_length = writer & RDZ_WRITER_FILTERED ? FILTERED_MIN_MATCH : matcher->hashed_bytes;
    /* To zlib, position 0 means none. libdeflate files it as if it held zeros. */
    matcher->inserted = matcher->first = !libdeflate || size < 4 || memcmp(data, "\0\0\0", 4) != 0;
}

static uint16_t push(uint32_t *head, uint32_t at)
{
    uint32_t distance = *head ? at + 1 - *head : UINT16_MAX;
    *head = at + 1;
    return (uint16_t)(distance < UINT16_MAX ? distance : UINT16_MAX);
}

#define PLACE(at) (matcher->places[(at) % RDZ_MATCHER_RING])

static inline void enter(rdz_matcher *matcher, uint32_t hash, uint32_t at)
{
    uint16_t link = PLACE(at).link = push(&matcher->heads[hash], at);
    PLACE(at).rank = (uint16_t)((PLACE(at - link).rank + 1) & -(link < WINDOW));
}

/* Enters the positions before `end`, as far as they have the bytes that a hash needs. */
static void insert(rdz_matcher *matcher, uint32_t end)
{
    uint32_t at = matcher->inserted, last = matcher->size - matcher->hashed_bytes;
    const uint8_t *bytes = matcher->data + at;
    matcher->inserted = end;
    if (matcher->size < matcher->hashed_bytes)
        return;
    last = last < end ? last : end - 1;
    if (matcher->hashed_bytes > RDZ_MIN_MATCH) {
        const uint32_t factor = matcher->libdeflate ? 0x1e35a7bd : 0x9e3779b1;
        for (; at <= last; at++, bytes++) {
            uint32_t three = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
            if (matcher->libdeflate)
                matcher->short_links[at % RDZ_SHORT_RING] =
                    push(&matcher->short_heads[three * factor >> 17], at);
            enter(matcher, (three | (uint32_t)bytes[3] << 24) * factor >> 16, at);
        }
        return;
    }
    const uint32_t shift = (matcher->hash_bits + 2) / 3, mask = (1U << matcher->hash_bits) - 1;
    for (; at <= last; at++, bytes++)
        enter(matcher, (((uint32_t)bytes[0] << shift ^ bytes[1]) << shift ^ bytes[2]) & mask, at);
}

static uint32_t common_length(const uint8_t *a, const uint8_t *b, uint32_t most)
{
    uint32_t length = 0;
    for (uint64_t x, y; length + sizeof x <= most; length += sizeof x) {
        memcpy(&x, a + length, sizeof x);
        memcpy(&y, b + length, sizeof y);
        if (x != y)
            return length + (uint32_t)(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
                                           ? __builtin_clzll(x ^ y)
                                           : __builtin_ctzll(x ^ y)) /
                                8;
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
static void choose_chain(const rdz_matcher *matcher, search_state *s)
{
    uint32_t shortest = PLACE(s->at + s->offset).rank;
    for (; shortest > SHORT_CHAIN && s->compared + matcher->hashed_bytes <= s->least; s->compared++)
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
static inline rdz_token follow_chain(const rdz_matcher *matcher, const search_state *s,
                                     uint32_t distance)
{
    const uint8_t *here = matcher->data + s->at;
    const uint32_t rank = PLACE(s->at).rank, from = s->at + s->offset;
    const uint32_t head = matcher->hashed_bytes - 2, tail = s->least - 2;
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
    return literal;
}

/* The nearest of the longest matches at `at` that have at least `least` bytes, or a literal. */
static rdz_token search(rdz_matcher *matcher, uint32_t at, uint32_t least, uint32_t chain,
                        uint32_t nice)
{
    const bool libdeflate = matcher->libdeflate, lazy = matcher->writer->lookahead;
    uint32_t most = matcher->size - at < RDZ_MAX_MATCH ? matcher->size - at : RDZ_MAX_MATCH;
    /* A greedy writer may yet leave the later positions out. */
    if (matcher->inserted <= at + (lazy ? RDZ_MAX_MATCH : 0))
        insert(matcher, at + (lazy ? INSERT_AHEAD : 1));
    if (most < least || most < matcher->hashed_bytes + libdeflate || at <= matcher->first)
        return literal;
    uint32_t reach = at - matcher->first < matcher->reach ? at - matcher->first : matcher->reach;
    rdz_token best = literal;
    if (libdeflate && least == RDZ_MIN_MATCH) {
        uint16_t distance = matcher->short_links[at % RDZ_SHORT_RING];
        const uint8_t *here = matcher->data + at;
        if (distance <= reach && memcmp(here, here - distance, RDZ_MIN_MATCH) == 0)
            best = (rdz_token){RDZ_MIN_MATCH, distance};
        least++;
    }
    search_state s = {at, least, most, reach, chain, 0, 1};
    for (uint32_t passed = 0, distance = PLACE(at).link; distance <= reach;) {
        uint32_t offset = s.offset;
        if (lazy)
            choose_chain(matcher, &s);
        if (s.offset != offset)
            for (distance = 0; distance <= passed;)
                distance += PLACE(at + s.offset - distance).link;
        rdz_token match = follow_chain(matcher, &s, distance);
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

/* libdeflate takes short matches only where there are many kinds of literal. */
static void set_min_length(rdz_matcher *matcher, const uint32_t counts[256], uint32_t rare)
{
    static const uint8_t kinds_needed[] = {80, 45, 16, 10, 8, 6, 0}; /* for 3, 4, and so on */
    uint32_t kinds = 0, length = RDZ_MIN_MATCH, chain = matcher->writer->chain;
    for (size_t i = 0; i < 256; i++)
        kinds += counts[i] > rare;
    while (kinds < kinds_needed[length - RDZ_MIN_MATCH])
        length++;
    uint32_t most = chain < 10 ? 5 : chain < 16 ? 7 : length;
    matcher->min_length = length < most ? length : most;
}

void rdz_matcher_start_block(rdz_matcher *matcher)
{
    if (!matcher->libdeflate)
        return;
    uint32_t counts[256] = {0};
    for (uint32_t at = matcher->at; at < matcher->size && at - matcher->at < SAMPLE; at++)
        counts[matcher->data[at]] = 1;
    set_min_length(matcher, counts, 0);
    matcher->block_start = matcher->at;
    matcher->next_review = matcher->at + FIRST_REVIEW;
}

static void review_min_length(rdz_matcher *matcher, const uint32_t counts[256])
{
    uint32_t total = 0;
    for (size_t i = 0; i < 256; i++)
        total += counts[i];
    set_min_length(matcher, counts, total >> 10);
    matcher->next_review += matcher->at - matcher->block_start;
}

static rdz_token first_match(rdz_matcher *matcher, const uint32_t literal_counts[256])
{
    const rdz_deflate_writer *writer = matcher->writer;
    if (matcher->libdeflate && writer->lookahead && matcher->at >= matcher->next_review)
        review_min_length(matcher, literal_counts);
    rdz_token match =
        search(matcher, matcher->at, matcher->min_length, writer->chain, writer->nice);
    uint32_t far = matcher->libdeflate ? (writer->lookahead ? LIBDEFLATE_FAR : ZLIB_FAR)
                                       : (writer->lookahead ? ZLIB_FAR : WINDOW);
    return match.length < matcher->min_length ||
                   (match.length == RDZ_MIN_MATCH && match.distance > far)
               ? literal
               : match;
}

/* The match so many bytes on, if the writer would give up `match` for it; or a literal. */
static rdz_token better_match(rdz_matcher *matcher, rdz_token match, uint32_t ahead)
{
    const rdz_deflate_writer *writer = matcher->writer;
    uint32_t at = matcher->at + ahead;
    if (!matcher->libdeflate)
        return search(matcher, at, match.length + 1U,
                      match.length >= writer->good ? writer->chain / 4U : writer->chain,
                      writer->nice);
    rdz_token next =
        search(matcher, at, match.length, (uint32_t)writer->chain >> ahead, writer->nice);
    if (!next.distance)
        return literal;
    int gain = 4 * (next.length - match.length) + __builtin_clz(next.distance) -
               __builtin_clz(match.distance);
    return gain > 4 * (int)ahead - 2 ? next : literal;
}

/* How many bytes zlib-ng had in hand at `at`. */
static uint32_t bytes_fed(const rdz_matcher *matcher, uint32_t at)
{
    uint64_t fed =
        ((uint64_t)at + ZLIB_LOOKAHEAD + matcher->feed - 1) / matcher->feed * matcher->feed;
    return (fed < matcher->size ? (uint32_t)fed : matcher->size) - at;
}

/* zlib-ng's default looks at the match after this one, and gives this one up if the later one can
 * grow backwards over it. When it has to wait for data it forgets that match, and then finds only a
 * run.
 */
static rdz_token predict_medium(rdz_matcher *matcher, rdz_token match)
{
    const rdz_deflate_writer *writer = matcher->writer;
    const uint32_t at = matcher->at, had = bytes_fed(matcher, matcher->last_at);
    if (had > ZLIB_LOOKAHEAD && had < ZLIB_LOOKAHEAD + at - matcher->last_at) {
        match = search(matcher, at, matcher->min_length, 1, writer->nice);
        if (match.distance != 1)
            return literal;
    }
    if (!match.distance)
        match = search(matcher, at, matcher->min_length, writer->chain, writer->nice);
    while (match.distance && match.length <= writer->lazy &&
           bytes_fed(matcher, at) > ZLIB_LOOKAHEAD) {
        uint32_t start = at + match.length;
        rdz_token next = search(matcher, start, matcher->min_length, writer->chain, writer->nice);
        if (!next.distance)
            break;
        matcher->next_deferred = (rdz_deferral){start, next};
        for (; start > at && next.length < writer->lazy && start - next.distance > 1 &&
               matcher->data[start - 1] == matcher->data[start - 1 - next.distance];
             start--)
            next.length++;
        if (start > at + 1)
            break;
        matcher->next_deferred = start > at ? (rdz_deferral){start, next} : (rdz_deferral){0};
        match = start > at ? literal : next;
    }
    return match;
}

rdz_token rdz_matcher_predict(rdz_matcher *matcher, const uint32_t literal_counts[256])
{
    const rdz_deferral deferred = matcher->next_deferred = matcher->deferred;
    if (deferred.at > matcher->at)
        return matcher->predicted = literal;
    matcher->next_deferred = (rdz_deferral){0};
    if (matcher->writer->library == RDZ_ZLIB_NG && !matcher->writer->lookahead)
        return matcher->predicted = predict_medium(matcher, deferred.match);
    rdz_token match =
        deferred.match.distance ? deferred.match : first_match(matcher, literal_counts);
    for (uint32_t ahead = 1; ahead <= matcher->writer->lookahead && match.distance &&
                             match.length < matcher->writer->lazy;
         ahead++) {
        rdz_token next = better_match(matcher, match, ahead);
        if (next.distance) {
            matcher->next_deferred = (rdz_deferral){matcher->at + ahead, next};
            match = literal;
        }
    }
    return matcher->predicted = match;
}

uint32_t rdz_matcher_nearest(rdz_matcher *matcher, uint32_t length)
{
    if (length == RDZ_MIN_MATCH && matcher->libdeflate)
        return search(matcher, matcher->at, length, 0, length).distance;
    return search(matcher, matcher->at, length, NEAREST_CHAIN, length).distance;
}

void rdz_matcher_take(rdz_matcher *matcher, rdz_token token)
{
    bool foreseen = memcmp(&token, &matcher->predicted, sizeof token) == 0;
    matcher->deferred = foreseen ? matcher->next_deferred : (rdz_deferral){0};
    matcher->last_at = matcher->at;
    matcher->at += token.length;
    uint32_t resume = matcher->at - (matcher->writer->library == RDZ_ZLIB_NG);
    if (!matcher->writer->lookahead && token.length > matcher->writer->lazy &&
        matcher->inserted < resume)
        matcher->inserted = resume;
}

void rdz_matcher_skip(rdz_matcher *matcher, uint32_t count)
{
    matcher->deferred = (rdz_deferral){0};
    matcher->last_at = matcher->at += count;
}
