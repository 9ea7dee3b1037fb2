/* Predicts the literals and matches that a Deflate writer chooses, by doing as it does.
 *
 * Each writer searches its hash chains for the longest match at the current position. They differ
 * in what they do next:
 *   - A greedy writer takes that match.
 *   - A lazy writer also searches one or two bytes further on. If it finds a better match there, it
 *     defers that match and writes literals until it gets to it.
 *   - zlib-ng at its default level searches at the end of the match: see predict_medium.
 *
 * The matcher always moves on by the token that was actually written, so it recovers from a wrong
 * prediction at once. The format fixes all the constants. */
#include "codec/recipe/packings/deflate/predict.h"

#include "lib/base/integer.h"

enum {
    /* zlib waits until it has this many bytes ahead, and they take up room in its window. */
    ZLIB_LOOKAHEAD = 262,
    FILTERED_MIN_MATCH = 6,
    ZLIB_NG_MIN_MATCH = 4,
    /* A match of three bytes from further back than this costs more than its literals. */
    TOO_FAR = 4096,
    LAZY_LIBDEFLATE_TOO_FAR = 8192,
    NEAREST_CHAIN = 4096 /* the positions that rdz_matcher_nearest tries */
};

/* How libdeflate chooses its minimum match length. */
enum {
    SAMPLE_BYTES = 4096,  /* it looks at so many as a block starts */
    FIRST_REVIEW = 10000, /* and thinks again after so many */
    RARE_SHIFT = 10       /* ignoring any literal that is not over 1/1024 of them all */
};

/* clang-format off */
const rdz_deflate_writer rdz_deflate_writers[RDZ_DEFLATE_WRITERS] = {
    /*                         library     flevel ahead chain  nice  good  lazy */
    [RDZ_ZLIB_HUFFMAN_ONLY] = {RDZ_ZLIB,       0,   0,     0,  258,    0,  258},
    [RDZ_ZLIB_1]            = {RDZ_ZLIB,       0,   0,     4,    8,    0,    4},
    [RDZ_ZLIB_2]            = {RDZ_ZLIB,       1,   0,     8,   16,    0,    5},
    [RDZ_ZLIB_3]            = {RDZ_ZLIB,       1,   0,    32,   32,    0,    6},
    [RDZ_ZLIB_4]            = {RDZ_ZLIB,       1,   1,    16,   16,    4,    4},
    [RDZ_ZLIB_5]            = {RDZ_ZLIB,       1,   1,    32,   32,    8,   16},
    [RDZ_ZLIB_6]            = {RDZ_ZLIB,       2,   1,   128,  128,    8,   16},
    [RDZ_ZLIB_7]            = {RDZ_ZLIB,       3,   1,   256,  128,    8,   32},
    [RDZ_ZLIB_8]            = {RDZ_ZLIB,       3,   1,  1024,  258,   32,  128},
    [RDZ_ZLIB_9]            = {RDZ_ZLIB,       3,   1,  4096,  258,   32,  258},
    [RDZ_ZLIB_RLE]          = {RDZ_ZLIB,       0,   0,     1,  258,    0,  258},
    [RDZ_LIBDEFLATE_2]      = {RDZ_LIBDEFLATE, 1,   0,     6,   10,    0,  258},
    [RDZ_LIBDEFLATE_3]      = {RDZ_LIBDEFLATE, 1,   0,    12,   14,    0,  258},
    [RDZ_LIBDEFLATE_4]      = {RDZ_LIBDEFLATE, 1,   0,    16,   30,    0,  258},
    [RDZ_LIBDEFLATE_5]      = {RDZ_LIBDEFLATE, 1,   1,    16,   30,    0,   30},
    [RDZ_LIBDEFLATE_6]      = {RDZ_LIBDEFLATE, 2,   1,    35,   65,    0,   65},
    [RDZ_LIBDEFLATE_7]      = {RDZ_LIBDEFLATE, 2,   1,   100,  130,    0,  130},
    [RDZ_LIBDEFLATE_8]      = {RDZ_LIBDEFLATE, 3,   2,   300,  258,    0,  258},
    [RDZ_LIBDEFLATE_9]      = {RDZ_LIBDEFLATE, 3,   2,   600,  258,    0,  258},
    [RDZ_ZLIB_NG_6]         = {RDZ_ZLIB_NG,    2,   0,   128,  128,    0,  256},
    [RDZ_ZLIB_NG_7]         = {RDZ_ZLIB_NG,    3,   1,   256,  128,    8,   32}};
/* clang-format on */

#define NO_DEFERRAL ((rdz_deferral){0})

static bool writer_is(const rdz_matcher *matcher, rdz_writer_row row)
{
    return matcher->writer == &rdz_deflate_writers[row];
}

/* How far back the writer's matches can start. */
static uint32_t max_distance(const rdz_matcher *matcher, uint32_t window)
{
    if (matcher->libdeflate)
        return RDZ_WINDOW - 1;
    if (writer_is(matcher, RDZ_ZLIB_RLE))
        return 1;
    /* libpng states a smaller window than it used, if the smaller one holds all the data. */
    if (window >= matcher->size || window > RDZ_WINDOW)
        window = RDZ_WINDOW;
    return window > ZLIB_LOOKAHEAD ? window - ZLIB_LOOKAHEAD - 1 : 0;
}

/* zlib's level 3 has a long search, but it hashes so few positions that its chains stay short. */
static bool is_thorough(const rdz_matcher *matcher)
{
    const uint32_t long_search = rdz_deflate_writers[RDZ_ZLIB_5].max_chain;
    return matcher->writer->max_chain >= long_search && !writer_is(matcher, RDZ_ZLIB_3);
}

static rdz_hash_kind hash_kind(rdz_deflate_library library, bool wide)
{
    if (library == RDZ_LIBDEFLATE)
        return RDZ_HASH_LIBDEFLATE;
    if (library == RDZ_ZLIB_NG)
        return RDZ_HASH_ZLIB_NG;
    return wide ? RDZ_HASH_ZLIB_WIDE : RDZ_HASH_ZLIB;
}

void rdz_matcher_start(rdz_matcher *matcher, uint32_t writer_id, uint32_t window,
                       const rdz_rows *rows)
{
    const rdz_deflate_writer *writer = &rdz_deflate_writers[writer_id & RDZ_WRITER_ROW_MASK];
    bool wide = writer_id & RDZ_WRITER_WIDE;
    memset(matcher, 0, offsetof(rdz_matcher, chains));
    matcher->writer = writer;
    matcher->libdeflate = writer->library == RDZ_LIBDEFLATE;
    matcher->data = rows->data;
    matcher->size = (uint32_t)rows->size;
    matcher->feed_size = (uint32_t)(wide ? rows->size : rows->stride);
    if (writer_id & RDZ_WRITER_FILTERED)
        matcher->min_length = FILTERED_MIN_MATCH;
    else if (writer->library == RDZ_ZLIB_NG)
        matcher->min_length = ZLIB_NG_MIN_MATCH;
    else
        matcher->min_length = RDZ_MIN_MATCH;
    const rdz_chains_setup setup = {.hash = hash_kind(writer->library, wide),
                                    .max_distance = max_distance(matcher, window),
                                    .is_thorough = is_thorough(matcher),
                                    .may_skip = !writer->lookahead};
    rdz_chains_start(&matcher->chains, rows, &setup);
}

/* Literals are cheap if there are few kinds of them, and libdeflate then takes only longer matches.
 * A byte counts as a kind if it occurs more than `rare` times. */
static void set_min_length(rdz_matcher *matcher, const uint32_t counts[RDZ_BYTE_VALUES],
                           uint32_t rare)
{
    /* The kinds that are needed for a minimum of 3 bytes, of 4, and so on. */
    static const uint8_t kinds_needed[] = {80, 45, 16, 10, 8, 6, 0};
    uint32_t kinds = 0;
    for (size_t i = 0; i < RDZ_BYTE_VALUES; i++)
        kinds += counts[i] > rare;
    int32_t length = RDZ_MIN_MATCH;
    while (kinds < kinds_needed[length - RDZ_MIN_MATCH])
        length++;
    /* These two search too little to find many long matches. */
    if (writer_is(matcher, RDZ_LIBDEFLATE_2))
        length = rdz_min(length, 5);
    if (writer_is(matcher, RDZ_LIBDEFLATE_3))
        length = rdz_min(length, 7);
    matcher->min_length = (uint32_t)length;
}

void rdz_matcher_start_block(rdz_matcher *matcher)
{
    if (!matcher->libdeflate)
        return;
    uint32_t occurs[RDZ_BYTE_VALUES] = {0};
    for (uint32_t at = matcher->at; at < matcher->size && at - matcher->at < SAMPLE_BYTES; at++)
        occurs[matcher->data[at]] = 1;
    set_min_length(matcher, occurs, 0);
    matcher->block_start = matcher->at;
    matcher->next_review = matcher->at + FIRST_REVIEW;
}

/* A lazy libdeflate does this whenever its block has about doubled in length. */
static void review_min_length(rdz_matcher *matcher, const uint32_t counts[RDZ_BYTE_VALUES])
{
    uint32_t total = 0;
    for (size_t i = 0; i < RDZ_BYTE_VALUES; i++)
        total += counts[i];
    set_min_length(matcher, counts, total >> RARE_SHIFT);
    matcher->next_review += matcher->at - matcher->block_start;
}

/* The writer's usual search. It gives a literal if there is no match. */
static rdz_token search(rdz_matcher *matcher, uint32_t at)
{
    return rdz_chains_search(&matcher->chains, at, matcher->min_length, matcher->writer->max_chain,
                             matcher->writer->nice_length);
}

/* How far back the writer accepts a match of only three bytes. */
static uint32_t max_short_distance(const rdz_matcher *matcher)
{
    bool lazy = matcher->writer->lookahead;
    if (matcher->libdeflate)
        return lazy ? LAZY_LIBDEFLATE_TOO_FAR : TOO_FAR;
    return lazy ? TOO_FAR : RDZ_WINDOW;
}

/* The match at the current position, or a literal. */
static rdz_token first_match(rdz_matcher *matcher, const uint32_t literal_counts[RDZ_BYTE_VALUES])
{
    if (matcher->libdeflate && matcher->writer->lookahead && matcher->at >= matcher->next_review)
        review_min_length(matcher, literal_counts);
    rdz_token match = search(matcher, matcher->at);
    if (match.length == RDZ_MIN_MATCH && match.distance > max_short_distance(matcher))
        return RDZ_LITERAL;
    return match;
}

/* Gives the match that starts `ahead` bytes on, if the writer would give up `match` for it.
 * Otherwise it gives a literal. */
static rdz_token better_match(rdz_matcher *matcher, rdz_token match, uint32_t ahead)
{
    const rdz_deflate_writer *writer = matcher->writer;
    uint32_t at = matcher->at + ahead;
    uint32_t max_chain = writer->max_chain;
    if (!matcher->libdeflate) { /* zlib prefers any longer match */
        if (match.length >= writer->good_length)
            max_chain /= 4;
        return rdz_chains_search(&matcher->chains, at, match.length + 1U, max_chain,
                                 writer->nice_length);
    }

    /* libdeflate scores a byte of length as 4, and a bit of distance as -1. */
    rdz_token next = rdz_chains_search(&matcher->chains, at, match.length, max_chain >> ahead,
                                       writer->nice_length);
    if (!rdz_is_match(next))
        return RDZ_LITERAL;
    int more_bytes = next.length - match.length;
    int more_distance_bits = (int)rdz_top_bit(next.distance) - (int)rdz_top_bit(match.distance);
    int gain = 4 * more_bytes - more_distance_bits;
    int gain_to_beat = ahead == 1 ? 2 : 6;
    return gain > gain_to_beat ? next : RDZ_LITERAL;
}

/* Predicts a lazy writer, or a greedy one, which is the case of no lookahead. `match` is the one
 * that was deferred to this position, if there is one. */
static rdz_token predict_lazy(rdz_matcher *matcher, rdz_token match,
                              const uint32_t literal_counts[RDZ_BYTE_VALUES])
{
    if (!rdz_is_match(match))
        match = first_match(matcher, literal_counts);
    if (!rdz_is_match(match) || match.length >= matcher->writer->lazy_length)
        return match;
    for (uint32_t ahead = 1; ahead <= matcher->writer->lookahead; ahead++) {
        rdz_token next = better_match(matcher, match, ahead);
        if (rdz_is_match(next)) {
            matcher->proposed = (rdz_deferral){matcher->at + ahead, next};
            return RDZ_LITERAL;
        }
    }
    return match;
}

/* How many bytes from `at` on zlib-ng had received when it got there. It asks for more, a feed at a
 * time, until it has ZLIB_LOOKAHEAD. */
static uint32_t bytes_in_hand(const rdz_matcher *matcher, uint32_t at)
{
    uint64_t feeds = ((uint64_t)at + ZLIB_LOOKAHEAD + matcher->feed_size - 1) / matcher->feed_size;
    uint64_t received = feeds * matcher->feed_size;
    if (received > matcher->size)
        received = matcher->size;
    return (uint32_t)received - at;
}

/* Whether the previous token left zlib-ng short of bytes, so that it returned to its caller. */
static bool waited_for_input(const rdz_matcher *matcher)
{
    uint32_t had = bytes_in_hand(matcher, matcher->last_at);
    uint32_t used = matcher->at - matcher->last_at;
    return had > ZLIB_LOOKAHEAD && had < ZLIB_LOOKAHEAD + used;
}

/* Moves the start of a later match back towards the current position, while the bytes agree. */
static rdz_deferral extend_backwards(const rdz_matcher *matcher, rdz_deferral later)
{
    const uint8_t *data = matcher->data;
    uint32_t distance = later.match.distance;
    while (later.at > matcher->at && later.match.length < matcher->writer->lazy_length &&
           later.at - distance > 1 && data[later.at - 1] == data[later.at - 1 - distance]) {
        later.at--;
        later.match.length++;
    }
    return later;
}

/* Predicts zlib-ng's "medium" strategy. It searches again at the end of a match, and gives the
 * first match up if the second can be extended backwards over all of it, or all but one byte. */
static rdz_token predict_medium(rdz_matcher *matcher, rdz_token match)
{
    const rdz_deflate_writer *writer = matcher->writer;
    const uint32_t at = matcher->at;
    if (waited_for_input(matcher)) {
        /* It has forgotten the deferred match, and can now find only a run of one byte. */
        match =
            rdz_chains_search(&matcher->chains, at, matcher->min_length, 1, writer->nice_length);
        if (match.distance != 1)
            return RDZ_LITERAL;
    }
    if (!rdz_is_match(match))
        match = search(matcher, at);
    while (rdz_is_match(match) && match.length <= writer->lazy_length &&
           bytes_in_hand(matcher, at) > ZLIB_LOOKAHEAD) {
        uint32_t end = at + match.length;
        rdz_deferral next = {end, search(matcher, end)};
        if (!rdz_is_match(next.match))
            break;
        rdz_deferral extended = extend_backwards(matcher, next);
        if (extended.at > at + 1) {
            matcher->proposed = next;
            break;
        }
        if (extended.at == at + 1) {
            matcher->proposed = extended;
            return RDZ_LITERAL;
        }
        match = extended.match;
    }
    return match;
}

rdz_token rdz_matcher_predict(rdz_matcher *matcher, const uint32_t literal_counts[RDZ_BYTE_VALUES])
{
    const rdz_deferral deferred = matcher->deferred;
    if (deferred.at > matcher->at) {
        matcher->proposed = deferred;
        matcher->predicted = RDZ_LITERAL;
        return RDZ_LITERAL;
    }
    matcher->proposed = NO_DEFERRAL;
    if (writer_is(matcher, RDZ_ZLIB_NG_6))
        matcher->predicted = predict_medium(matcher, deferred.match);
    else
        matcher->predicted = predict_lazy(matcher, deferred.match, literal_counts);
    return matcher->predicted;
}

uint32_t rdz_matcher_nearest(rdz_matcher *matcher, uint32_t length)
{
    /* libdeflate finds a match of three bytes in a table of its own, and not along a chain. */
    bool short_table = length == RDZ_MIN_MATCH && matcher->libdeflate;
    uint32_t max_chain = short_table ? 0 : NEAREST_CHAIN;
    return rdz_chains_search(&matcher->chains, matcher->at, length, max_chain, length).distance;
}

void rdz_matcher_take(rdz_matcher *matcher, rdz_token token)
{
    const rdz_deflate_writer *writer = matcher->writer;
    bool as_predicted = rdz_same_token(token, matcher->predicted);
    matcher->deferred = as_predicted ? matcher->proposed : NO_DEFERRAL;
    matcher->last_at = matcher->at;
    matcher->at += token.length;
    /* A greedy writer saves time by not hashing a long match. zlib-ng still hashes its
     * last byte. */
    if (!writer->lookahead && token.length > writer->lazy_length) {
        bool hashes_last = writer->library == RDZ_ZLIB_NG;
        rdz_chains_skip(&matcher->chains, matcher->at - hashes_last);
    }
}

void rdz_matcher_skip(rdz_matcher *matcher, uint32_t count)
{
    matcher->deferred = NO_DEFERRAL;
    matcher->at += count;
    matcher->last_at = matcher->at;
}
