/* A binary arithmetic coder. */
#include "codec/coder/coder.h"

#include <math.h>

/* A decoder reads four bytes ahead, and the encoder writes only the first of the last four. */
enum {
    WINDOW = 4,
    IMPLIED_ZEROS = WINDOW - 1
};

rdz_coder rdz_encoder(rdz_writer *writer)
{
    return (rdz_coder){.range = UINT32_MAX, .writer = writer};
}

rdz_coder rdz_decoder(const uint8_t *code, size_t size)
{
    rdz_coder coder = {.range = UINT32_MAX, .code = code, .size = size};
    for (int i = 0; i < WINDOW; i++)
        rdz_coder_read_byte(&coder);
    return coder;
}

/* The interval only ever narrows, so a carry stops within the code's own bytes. */
uint64_t rdz_coder_put_top_byte(rdz_writer *writer, uint64_t value)
{
    if (value > UINT32_MAX && !writer->failed)
        for (size_t at = writer->size; ++writer->data[--at] == 0;)
            ;
    rdz_put_uint(writer, value >> 24, 1);
    return value % RDZ_MIN_RANGE << 8;
}

bool rdz_coder_finish(rdz_coder *coder)
{
    if (!coder->writer)
        return coder->position == coder->size + IMPLIED_ZEROS && coder->value < RDZ_MIN_RANGE;
    rdz_coder_put_top_byte(coder->writer, coder->value + RDZ_MIN_RANGE - 1);
    return !coder->writer->failed;
}

bool rdz_coder_failed(const rdz_coder *coder)
{
    return coder->writer ? coder->writer->failed : coder->position > coder->size + IMPLIED_ZEROS;
}

double rdz_ideal_bits(bool bit, uint32_t chance)
{
    return RDZ_CHANCE_BITS - log2(bit ? chance : RDZ_CERTAIN - chance);
}
