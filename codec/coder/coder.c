/* The parts of the arithmetic coder that do not run for every bit. coder.h explains the whole. */
#include "codec/coder/coder.h"

#include <math.h>

/* A decoder reads four bytes ahead. The encoder writes only the first of the last four, and leaves
 * the decoder to supply zeros for the rest. */
enum {
    WINDOW_BYTES = 4,
    IMPLIED_ZEROS = WINDOW_BYTES - 1,
    TOP_BYTE_SHIFT = 8 * (WINDOW_BYTES - 1)
};

rdz_coder rdz_encoder(rdz_writer *writer)
{
    return (rdz_coder){.range = UINT32_MAX, .writer = writer};
}

rdz_coder rdz_decoder(const uint8_t *code, size_t size)
{
    rdz_coder coder = {.range = UINT32_MAX, .code = code, .size = size};
    for (int i = 0; i < WINDOW_BYTES; i++)
        rdz_coder_read_byte(&coder);
    return coder;
}

/* Adds one to the bytes that are already written. The interval only ever narrows, so the carry
 * stops within the code's own bytes. */
static void carry(rdz_writer *writer)
{
    size_t at = writer->size - 1;
    while (writer->data[at] == 0xff)
        writer->data[at--] = 0;
    writer->data[at]++;
}

uint64_t rdz_coder_put_top_byte(rdz_writer *writer, uint64_t value)
{
    if (value > UINT32_MAX && !writer->failed)
        carry(writer);
    rdz_put_uint(writer, value >> TOP_BYTE_SHIFT, 1);
    return (value % RDZ_MIN_RANGE) << 8;
}

bool rdz_coder_finish(rdz_coder *coder)
{
    if (!coder->writer)
        return coder->position == coder->size + IMPLIED_ZEROS && coder->value < RDZ_MIN_RANGE;
    /* Rounding the start up gives the first number in the interval that ends in the
     * implied zeros. */
    rdz_coder_put_top_byte(coder->writer, coder->value + RDZ_MIN_RANGE - 1);
    return !coder->writer->failed;
}

bool rdz_coder_failed(const rdz_coder *coder)
{
    if (coder->writer)
        return coder->writer->failed;
    return coder->position > coder->size + IMPLIED_ZEROS;
}

rdz_coder_mark rdz_mark_encoder(const rdz_coder *coder)
{
    const rdz_writer *code = coder->writer;
    rdz_coder_mark mark = {.coder = *coder, .size = code->size, .ff_start = code->size};
    while (mark.ff_start && code->data[mark.ff_start - 1] == 0xff)
        mark.ff_start--;
    if (mark.ff_start)
        mark.before_ff = code->data[mark.ff_start - 1];
    return mark;
}

void rdz_rewind_encoder(rdz_coder *coder, const rdz_coder_mark *mark)
{
    *coder = mark->coder;
    rdz_writer *code = coder->writer;
    code->size = mark->size;
    if (mark->ff_start)
        code->data[mark->ff_start - 1] = mark->before_ff;
    for (size_t at = mark->ff_start; at < mark->size; at++)
        code->data[at] = 0xff;
}

double rdz_ideal_bits(bool bit, uint32_t chance)
{
    return RDZ_CHANCE_BITS - log2(bit ? chance : RDZ_CERTAIN - chance);
}
