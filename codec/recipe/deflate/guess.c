/* Guesses a stream's writer from its header and its first block. */
#include "codec/recipe/deflate/guess.h"

enum {
    NARROW_BLOCK = 16383, /* the tokens in a full block of zlib at memory level 8 */
    IMAGEMAGICK = 7       /* its level, which it uses with memory level 9 */
};

/* The likelier first. */
static const uint8_t order[RDZ_DEFLATE_WRITERS] = {1, 10, 0,  2,  3,  4,  5,  6,  19, 7, 20,
                                                   9, 8,  16, 15, 17, 18, 14, 13, 12, 11};

/* The first block shows whether zlib was filtered and, if it is full, the memory level. Otherwise
 * a filtered stream is taken for Pillow's, which has level 9. */
static uint32_t guess_options(rdz_bit_reader in)
{
    if (rdz_read_low_bits(&in, 3) >> 1 != RDZ_BLOCK_DYNAMIC)
        return 0;
    rdz_block_codes codes;
    rdz_read_header(&in, &codes);
    const uint8_t *short_matches = codes.literals.lengths + RDZ_FIRST_LENGTH_SYMBOL;
    bool filtered = !short_matches[0] && !short_matches[1] && !short_matches[2];
    uint32_t count = 0;
    while (count <= NARROW_BLOCK && in.size > NARROW_BLOCK / 2 &&
           rdz_read_token(&in, &codes).length)
        count++;
    bool wide = count > NARROW_BLOCK || (count < NARROW_BLOCK && filtered);
    return (filtered ? RDZ_WRITER_FILTERED : 0) | (wide ? RDZ_WRITER_WIDE_HASH : 0);
}

/* A writer with those of the options that bear on it. */
static uint32_t with_options(uint32_t number, uint32_t options)
{
    const rdz_deflate_writer *writer = &rdz_deflate_writers[number];
    if (writer->library == RDZ_LIBDEFLATE)
        return number;
    if (!writer->lookahead)
        options &= writer->library == RDZ_ZLIB_NG ? 0 : RDZ_WRITER_WIDE_HASH;
    return number | options | (number == IMAGEMAGICK ? RDZ_WRITER_WIDE_HASH : 0);
}

size_t rdz_guess_writers(const uint8_t *stream, size_t size, uint32_t writers[RDZ_MAX_GUESSES],
                         size_t *likely)
{
    uint32_t options = guess_options((rdz_bit_reader){stream, size, RDZ_ZLIB_HEADER_BITS});
    size_t count = 0;
    for (uint32_t flip = 0; flip <= RDZ_WRITER_WIDE_HASH; flip += RDZ_WRITER_WIDE_HASH)
        for (size_t i = 0; i < RDZ_DEFLATE_WRITERS; i++) {
            const rdz_deflate_writer *writer = &rdz_deflate_writers[order[i]];
            if (writer->hint == stream[1] >> 6 && !(flip && writer->library == RDZ_LIBDEFLATE))
                writers[count++] = with_options(order[i], options) ^ flip;
        }
    *likely = count;
    for (size_t i = 0; i < RDZ_DEFLATE_WRITERS; i++)
        writers[count++] = with_options(order[i], options);
    return count;
}
