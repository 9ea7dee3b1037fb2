/* Predicts a Deflate writer's tokens. The format fixes all the constants. */
#include "codec/recipe/deflate/matcher.h"

enum {
    ZLIB_LOOKAHEAD = 262, /* it waits for this many bytes, and they take room in its window */
    ZLIB_FAR = 4096,      /* a match of three bytes is not worth more distance than this */
    LIBDEFLATE_FAR = 8192,
    FILTERED_MIN_MATCH = 6,
    SAMPLE = 4096, /* the bytes that set a block's first least length */
    FIRST_REVIEW = 10000,
    NEAREST_CHAIN = 4096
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

void rdz_matcher_start(rdz_matcher *matcher, unsigned writer, uint32_t window, const rdz_rows *rows)
{
    memset(matcher, 0, offsetof(rdz_matcher, chains));
    matcher->writer = &rdz_deflate_writers[writer % RDZ_WRITER_FILTERED];
    rdz_deflate_library library = matcher->writer->library;
    bool wide = writer & RDZ_WRITER_WIDE_HASH;
    matcher->data = rows->data;
    matcher->size = (uint32_t)rows->size;
    matcher->libdeflate = library == RDZ_LIBDEFLATE;
    matcher->feed = (uint32_t)(wide ? rows->size : rows->stride);
    matcher->min_length = writer & RDZ_WRITER_FILTERED ? FILTERED_MIN_MATCH
                                                       : RDZ_MIN_MATCH + (library == RDZ_ZLIB_NG);

    /* libpng states a smaller window than it used if that holds all the data. */
    window = window >= rows->size || window > RDZ_WINDOW ? RDZ_WINDOW : window;
    uint32_t reach = matcher->libdeflate       ? RDZ_WINDOW - 1
                     : library == RDZ_ZLIB_RLE ? 1
                     : window > ZLIB_LOOKAHEAD ? window - ZLIB_LOOKAHEAD - 1
                                               : 0;
    rdz_hash_kind hash = matcher->libdeflate      ? RDZ_HASH_LIBDEFLATE
                         : library == RDZ_ZLIB_NG ? RDZ_HASH_ZLIB_NG
                         : wide                   ? RDZ_HASH_ZLIB_WIDE
                                                  : RDZ_HASH_ZLIB;
    rdz_chains_start(&matcher->chains, rows, hash, reach, !matcher->writer->lookahead);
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
    rdz_token match = rdz_chains_search(&matcher->chains, matcher->at, matcher->min_length,
                                        writer->chain, writer->nice);
    uint32_t far = matcher->libdeflate ? (writer->lookahead ? LIBDEFLATE_FAR : ZLIB_FAR)
                                       : (writer->lookahead ? ZLIB_FAR : RDZ_WINDOW);
    return match.length == RDZ_MIN_MATCH && match.distance > far ? RDZ_LITERAL : match;
}

/* The match so many bytes on, if the writer would give up `match` for it; or a literal. */
static rdz_token better_match(rdz_matcher *matcher, rdz_token match, uint32_t ahead)
{
    const rdz_deflate_writer *writer = matcher->writer;
    uint32_t at = matcher->at + ahead;
    if (!matcher->libdeflate)
        return rdz_chains_search(&matcher->chains, at, match.length + 1U,
                                 match.length >= writer->good ? writer->chain / 4U : writer->chain,
                                 writer->nice);
    rdz_token next = rdz_chains_search(&matcher->chains, at, match.length,
                                       (uint32_t)writer->chain >> ahead, writer->nice);
    if (!next.distance)
        return RDZ_LITERAL;
    int gain = 4 * (next.length - match.length) + __builtin_clz(next.distance) -
               __builtin_clz(match.distance);
    return gain > 4 * (int)ahead - 2 ? next : RDZ_LITERAL;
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
 * run. */
static rdz_token predict_medium(rdz_matcher *matcher, rdz_token match)
{
    const rdz_deflate_writer *writer = matcher->writer;
    const uint32_t at = matcher->at, had = bytes_fed(matcher, matcher->last_at);
    if (had > ZLIB_LOOKAHEAD && had < ZLIB_LOOKAHEAD + at - matcher->last_at) {
        match = rdz_chains_search(&matcher->chains, at, matcher->min_length, 1, writer->nice);
        if (match.distance != 1)
            return RDZ_LITERAL;
    }
    if (!match.distance)
        match = rdz_chains_search(&matcher->chains, at, matcher->min_length, writer->chain,
                                  writer->nice);
    while (match.distance && match.length <= writer->lazy &&
           bytes_fed(matcher, at) > ZLIB_LOOKAHEAD) {
        uint32_t start = at + match.length;
        rdz_token next = rdz_chains_search(&matcher->chains, start, matcher->min_length,
                                           writer->chain, writer->nice);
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
        match = start > at ? RDZ_LITERAL : next;
    }
    return match;
}

rdz_token rdz_matcher_predict(rdz_matcher *matcher, const uint32_t literal_counts[256])
{
    const rdz_deferral deferred = matcher->next_deferred = matcher->deferred;
    if (deferred.at > matcher->at)
        return matcher->predicted = RDZ_LITERAL;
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
            match = RDZ_LITERAL;
        }
    }
    return matcher->predicted = match;
}

uint32_t rdz_matcher_nearest(rdz_matcher *matcher, uint32_t length)
{
    if (length == RDZ_MIN_MATCH && matcher->libdeflate)
        return rdz_chains_search(&matcher->chains, matcher->at, length, 0, length).distance;
    return rdz_chains_search(&matcher->chains, matcher->at, length, NEAREST_CHAIN, length).distance;
}

void rdz_matcher_take(rdz_matcher *matcher, rdz_token token)
{
    bool foreseen = memcmp(&token, &matcher->predicted, sizeof token) == 0;
    matcher->deferred = foreseen ? matcher->next_deferred : (rdz_deferral){0};
    matcher->last_at = matcher->at;
    matcher->at += token.length;
    if (!matcher->writer->lookahead && token.length > matcher->writer->lazy)
        rdz_chains_skip(&matcher->chains, matcher->at - (matcher->writer->library == RDZ_ZLIB_NG));
}

void rdz_matcher_skip(rdz_matcher *matcher, uint32_t count)
{
    matcher->deferred = (rdz_deferral){0};
    matcher->last_at = matcher->at += count;
}
