/* A packing is one way in which files compress rows of samples, such as PackBits or Deflate. It can
 * unpack a file's bytes into rows, and pack those rows into the very same bytes again.
 *
 * To add a packing:
 *   - give it the next rdz_packing_number, and specify it in ridgez(5);
 *   - write its rdz_packing in a file of this folder (lzw.c is a short example), and list that in
 *     packing.c and local.am;
 *   - have the finder of its file format put the number in a piece's layout;
 *   - add a file that uses it to tests/golden/images/files, where the tests and fuzzers find it.
 * Older decoders call a recipe with an unknown number damaged, so a stream that uses the new
 * packing needs a new format version. rdz_recipe_make would have to report that it used the
 * packing, for rdz_header_version (codec/stream) to act on. */
#ifndef RDZ_PACKING_H
#define RDZ_PACKING_H

#include "codec/recipe/correct.h"

#include <string.h>

/* The numbers are part of the format, which has room for 16. */
typedef enum {
    RDZ_PACKING_RAW,
    RDZ_PACKING_DECIMAL,
    RDZ_PACKING_PACKBITS,
    RDZ_PACKING_RLE8,
    RDZ_PACKING_LZW,
    RDZ_PACKING_DEFLATE,
    RDZ_PACKING_FAX_RUNS, /* each row starts a new byte, and is coded by its runs */
    RDZ_PACKING_G3,       /* each row follows an end-of-line code, and is coded by its runs */
    RDZ_PACKING_G3_2D,    /* as G3, but a bit after that code may choose coding by the row above */
    RDZ_PACKING_G4,       /* all rows are coded by the row above, with nothing in between */
    RDZ_PACKINGS
} rdz_packing_number;

/* The unpacked bytes of a piece. */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t stride;     /* the bytes in a row; in an interlaced PNG, in the first row */
    uint32_t row_bits; /* of a whole row's samples, without padding */
    uint32_t depth;    /* the bits in a sample */
    rdz_packing_number packing;
} rdz_rows;

/* Where packed bytes go. Both directions emit them, but only a decoder keeps them. An encoder just
 * counts them, which tells it where in the actual bytes to find the writer's next choice. */
typedef struct {
    rdz_coder *coder;

    /* Only an encoder has these. */
    const uint8_t *actual;
    size_t actual_size;
    bool
        trusts_predictions; /* it may skip slow checks, at the risk that the recipe's proof fails */

    /* Only a decoder has these. */
    uint8_t *bytes;
    uint64_t room;

    uint64_t size; /* the bytes emitted so far, which may be more than there is room for */
    uint64_t bits; /* those that do not yet fill a byte */
    unsigned bit_count;
} rdz_packer;

typedef struct {
    /* Fills zeroed rows from a file's bytes. Only the encoder calls this. RIDGEZ_ERROR_DAMAGED if
     * the bytes are invalid or too few. */
    ridgez_status (*unpack)(const uint8_t *packed, size_t size, const rdz_rows *rows);
    /* Emits the rows as the file has them, and codes the writer's choices on the way. Both
     * directions call this. The model starts zeroed, and lasts for all the pieces of a recipe. */
    ridgez_status (*pack)(rdz_packer *packer, const rdz_rows *rows, void *model);
    size_t model_size;
    /* No packed byte can stand for more bytes of rows. It bounds the memory for a small file. */
    uint32_t max_ratio;
} rdz_packing;

extern const rdz_packing *const rdz_packings[RDZ_PACKINGS];

extern const rdz_packing rdz_decimal_packing;
extern const rdz_packing rdz_packbits_packing;
extern const rdz_packing rdz_rle8_packing;
extern const rdz_packing rdz_lzw_packing;
extern const rdz_packing rdz_deflate_packing;
extern const rdz_packing rdz_fax_packing;

/* What follows are the tools that packings share. Bits fill a byte from its high bit. */

typedef struct {
    const uint8_t *data;
    size_t size;
    uint64_t bit; /* the next to read */
} rdz_bit_reader;

/* How many bits are free in the last byte, after so many. */
static inline unsigned rdz_bits_to_byte(uint64_t bits)
{
    return (unsigned)(-bits & 7);
}

/* Gives up to 25 bits, from bit `at` on. Those past the end are 0. */
static inline uint32_t rdz_peek_bits(const uint8_t *data, size_t size, uint64_t at, unsigned count)
{
    uint32_t window = 0;
    for (uint64_t i = at / 8; i < at / 8 + 4; i++)
        window = window << 8 | (i < size ? data[i] : 0U);
    return count ? window << (at % 8) >> (32 - count) : 0;
}

/* Gives the bits that the file has after those emitted so far. For a decoder they are 0. */
static inline uint32_t rdz_actual_bits(const rdz_packer *packer, unsigned count)
{
    return rdz_peek_bits(packer->actual, packer->actual_size, 8 * packer->size + packer->bit_count,
                         count);
}

static inline void rdz_emit_byte(rdz_packer *packer, uint32_t byte)
{
    if (packer->size < packer->room)
        packer->bytes[packer->size] = (uint8_t)byte;
    packer->size++;
}

static inline void rdz_emit_bytes(rdz_packer *packer, const uint8_t *bytes, size_t count)
{
    if (count && packer->size + count <= packer->room)
        memcpy(packer->bytes + packer->size, bytes, count);
    packer->size += count;
}

static inline void rdz_emit_bits(rdz_packer *packer, uint32_t value, unsigned count)
{
    packer->bits = packer->bits << count | value;
    packer->bit_count += count;
    while (packer->bit_count >= 8) {
        packer->bit_count -= 8;
        rdz_emit_byte(packer, (uint32_t)(packer->bits >> packer->bit_count));
    }
}

/* Whether more bytes were emitted than the file has, so that it is no use going on. One of `room`
 * and `actual_size` is always 0. */
static inline bool rdz_packer_overflows(const rdz_packer *packer)
{
    return packer->size > packer->room + packer->actual_size;
}

/* How many more bytes a packer that has not overflowed can emit. */
static inline uint64_t rdz_packer_bytes_left(const rdz_packer *packer)
{
    return packer->room + packer->actual_size - packer->size;
}

typedef struct {
    rdz_flag has_marker, spare_is_zero;
} rdz_ending_model;

/* Ends a run of bits with a marker, unless the writer left that out, and fills the last byte with
 * the spare bits that the writer had there. */
void rdz_emit_ending(rdz_packer *packer, rdz_ending_model *model, uint32_t marker,
                     unsigned marker_bits);

#endif
