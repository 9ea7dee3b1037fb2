/* Guesses which writer made a zlib stream, so that the encoder tries the right one early.
 *
 * A stream does not name its writer, but it gives two clues. The FLEVEL field of its header says
 * roughly how hard the writer tried, and its first block betrays two of zlib's options. Only the
 * encoder guesses, so nothing here is part of the format, and a wrong guess costs time or bytes but
 * never the file. */
#include "codec/recipe/packings/deflate/syntax.h"
#include "codec/recipe/packings/deflate/writers.h"

enum {
    FLEVEL_SHIFT = 6, /* FLEVEL is the top two bits of the header's second byte */
    /* zlib ends a block when its buffer of tokens is full. At the default memory level, 8, the
     * buffer holds this many. At memory level 9 it holds twice as many. */
    DEFAULT_BLOCK_TOKENS = 16383
};

/* Of writers with the same FLEVEL, the more common comes first. */
static const uint8_t trial_order[RDZ_DEFLATE_WRITERS] = {
    /* zlib, with zlib-ng beside the same compression level */
    RDZ_ZLIB_1, RDZ_ZLIB_RLE, RDZ_ZLIB_HUFFMAN_ONLY, RDZ_ZLIB_2, RDZ_ZLIB_3, RDZ_ZLIB_4, RDZ_ZLIB_5,
    RDZ_ZLIB_6, RDZ_ZLIB_NG_6, RDZ_ZLIB_7, RDZ_ZLIB_NG_7, RDZ_ZLIB_9, RDZ_ZLIB_8,
    /* libdeflate */
    RDZ_LIBDEFLATE_7, RDZ_LIBDEFLATE_6, RDZ_LIBDEFLATE_8, RDZ_LIBDEFLATE_9, RDZ_LIBDEFLATE_5,
    RDZ_LIBDEFLATE_4, RDZ_LIBDEFLATE_3, RDZ_LIBDEFLATE_2};

/* Z_FILTERED takes no match of 3, 4 or 5 bytes, so its code has no words for those lengths. */
static bool looks_filtered(const rdz_block_codes *codes)
{
    const uint8_t *word_lengths = codes->literals.lengths + RDZ_FIRST_LENGTH_SYMBOL;
    return !word_lengths[0] && !word_lengths[1] && !word_lengths[2];
}

/* Counts the tokens of a block, but stops at one more than DEFAULT_BLOCK_TOKENS. A stream that is
 * too short to be likely to hold so many is not worth reading, and gives 0. */
static uint32_t count_tokens(rdz_bit_reader *in, const rdz_block_codes *codes)
{
    if (in->size <= DEFAULT_BLOCK_TOKENS / 2)
        return 0;
    uint32_t count = 0;
    while (count <= DEFAULT_BLOCK_TOKENS && !rdz_is_end(rdz_read_token(in, codes)))
        count++;
    return count;
}

/* Gives the options of a writer's id that the stream's first block suggests. */
static uint32_t guess_options(const uint8_t *stream, size_t size)
{
    rdz_bit_reader in = {stream, size, RDZ_ZLIB_HEADER_BITS};
    in.bit++; /* BFINAL */
    if (rdz_read_low_bits(&in, RDZ_BLOCK_TYPE_BITS) != RDZ_BLOCK_DYNAMIC)
        return 0;
    rdz_block_codes codes;
    rdz_read_block_header(&in, &codes);
    bool filtered = looks_filtered(&codes);
    uint32_t options = filtered ? RDZ_WRITER_FILTERED : 0;

    /* A block that is not full does not show the memory level. A filtered stream is then taken to
     * be from Pillow, which uses memory level 9. */
    uint32_t tokens = count_tokens(&in, &codes);
    if (tokens > DEFAULT_BLOCK_TOKENS || (tokens < DEFAULT_BLOCK_TOKENS && filtered))
        options |= RDZ_WRITER_WIDE;
    return options;
}

/* Gives the id of a row's writer, with those of the guessed options that make sense for it. */
static uint32_t writer_id(uint32_t row, uint32_t options)
{
    const rdz_deflate_writer *writer = &rdz_deflate_writers[row];
    if (writer->library == RDZ_LIBDEFLATE || row == RDZ_ZLIB_NG_6)
        return row;
    if (!writer->lookahead) /* a greedy zlib ignores Z_FILTERED */
        return row | (options & RDZ_WRITER_WIDE);
    if (row == RDZ_ZLIB_7) /* this is ImageMagick's default, and it uses memory level 9 */
        return row | options | RDZ_WRITER_WIDE;
    return row | options;
}

void rdz_guess_writers(const uint8_t *stream, size_t size, rdz_writer_guesses *guesses)
{
    uint32_t options = guess_options(stream, size);
    unsigned flevel = stream[1] >> FLEVEL_SHIFT;
    size_t count = 0;
    for (size_t i = 0; i < RDZ_DEFLATE_WRITERS; i++) {
        uint32_t row = trial_order[i];
        guesses->all[i] = writer_id(row, options);
        if (rdz_deflate_writers[row].flevel == flevel)
            guesses->likely[count++] = guesses->all[i];
    }

    /* RDZ_WRITER_WIDE is the least sure of the guesses, so the same writers follow with it turned
     * the other way. */
    size_t first_round = count;
    for (size_t i = 0; i < first_round; i++) {
        uint32_t id = guesses->likely[i];
        if (rdz_deflate_writers[id & RDZ_WRITER_ROW_MASK].library != RDZ_LIBDEFLATE)
            guesses->likely[count++] = id ^ RDZ_WRITER_WIDE;
    }
    guesses->likely_count = count;
}
