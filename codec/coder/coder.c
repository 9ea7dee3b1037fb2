/* A binary arithmetic coder. */
#include "codec/coder/coder.h"

#include <math.h>

/* A decoder reads four bytes ahead, and the encoder writes only the first of the last four. */
enum {
    WINDOW = 4,
    IMPLIED_ZEROS = WINDOW - 1
};

static uint8_t next_byte(rdz_coder *coder)
{
    size_t position = coder->position++;
    return position < coder->size ? coder->code[position] : 0;
}

rdz_coder rdz_encoder(rdz_writer *writer)
{
    return (rdz_coder){.range = UINT32_MAX, .writer = writer};
}

rdz_coder rdz_decoder(const uint8_t *code, size_t size)
{
    rdz_coder coder = {.range = UINT32_MAX, .code = code, .size = size};
    for (int i = 0; i < WINDOW; i++)
        coder.value = coder.value << 8 | next_byte(&coder);
    return coder;
}

/* The interval only ever narrows, so a carry stops within the code's own bytes. */
static void put_top_byte(rdz_coder *coder)
{
    rdz_writer *writer = coder->writer;
    if (coder->value > UINT32_MAX && !writer->failed)
        for (size_t at = writer->size; ++writer->data[--at] == 0;)
            ;
    rdz_put_uint(writer, coder->value >> 24, 1);
    coder->value = coder->value % RDZ_MIN_RANGE << 8;
}

void rdz_coder_shift(rdz_coder *coder)
{
    coder->range <<= 8;
    if (coder->writer)
        put_top_byte(coder);
    else
        coder->value = (uint32_t)(coder->value << 8 | next_byte(coder));
}

bool rdz_coder_finish(rdz_coder *coder)
{
    if (!coder->writer)
        return coder->position == coder->size + IMPLIED_ZEROS && coder->value < RDZ_MIN_RANGE;
    coder->value += RDZ_MIN_RANGE - 1;
    put_top_byte(coder);
    return !coder->writer->failed;
}

bool rdz_coder_failed(const rdz_coder *coder)
{
    return coder->writer ? coder->writer->failed : coder->position > coder->size + IMPLIED_ZEROS;
}

void rdz_coder_count(const rdz_coder *coder, bool bit, uint32_t chance)
{
    *coder->ideal_bits += RDZ_CHANCE_BITS - log2(bit ? chance : RDZ_CERTAIN - chance);
}
