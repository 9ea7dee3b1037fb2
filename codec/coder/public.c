/* The arithmetic coder as ridgez_coder.h offers it: with chances that are real numbers, and with
 * every argument checked. */
#include "codec/coder/coder.h"

#include <ridgez_coder.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ridgez_encoder {
    rdz_coder coder;
    rdz_writer code;
    double ideal_bits;
    bool finished;
};

struct ridgez_decoder {
    rdz_coder coder;
    ridgez_buffer code;
};

/* NaN fails both comparisons. */
static bool is_chance(double chance)
{
    return chance >= 0 && chance <= 1;
}

static bool are_chances(const double *chances, size_t count)
{
    if (count && !chances)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!is_chance(chances[i]))
            return false;
    return true;
}

/* Each value of a bit needs some part of the coder's interval, or it could not be coded. */
static double keep_uncertain(double chance)
{
    if (chance < RIDGEZ_MIN_CHANCE)
        return RIDGEZ_MIN_CHANCE;
    if (chance > 1 - RIDGEZ_MIN_CHANCE)
        return 1 - RIDGEZ_MIN_CHANCE;
    return chance;
}

/* Rounds to the coder's integer chance, with halves going up. Multiplying by a power of two is
 * exact and the rest is in integers, so every machine gets the same result. */
static uint32_t round_chance(double chance)
{
    uint32_t halves = (uint32_t)(chance * (2 * RDZ_CERTAIN));
    return (halves + 1) / 2;
}

ridgez_status ridgez_encoder_create(ridgez_encoder **encoder)
{
    if (!encoder)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_encoder *self = calloc(1, sizeof *self);
    *encoder = self;
    if (!self)
        return RIDGEZ_ERROR_MEMORY;
    self->coder = rdz_encoder(&self->code);
    return RIDGEZ_OK;
}

void ridgez_encoder_free(ridgez_encoder *encoder)
{
    if (encoder)
        rdz_writer_free(&encoder->code);
    free(encoder);
}

ridgez_status ridgez_encode_bits(ridgez_encoder *encoder, const uint8_t *bits,
                                 const double *chances, size_t count, float *costs)
{
    if (!encoder || encoder->finished || (count && !bits) || !are_chances(chances, count))
        return RIDGEZ_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        bool bit = bits[i] != 0;
        double chance = keep_uncertain(chances[i]);
        rdz_code_bit(&encoder->coder, bit, round_chance(chance));
        double cost = -log2(bit ? chance : 1 - chance);
        encoder->ideal_bits += cost;
        if (costs)
            costs[i] = (float)cost;
    }
    return rdz_coder_failed(&encoder->coder) ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

ridgez_status ridgez_encode_bit(ridgez_encoder *encoder, bool bit, double chance)
{
    const uint8_t byte = bit;
    return ridgez_encode_bits(encoder, &byte, &chance, 1, NULL);
}

double ridgez_encoder_ideal_bits(const ridgez_encoder *encoder)
{
    return encoder ? encoder->ideal_bits : 0;
}

ridgez_status ridgez_encoder_finish(ridgez_encoder *encoder, ridgez_buffer *code)
{
    if (code)
        *code = (ridgez_buffer){0};
    if (!encoder || encoder->finished || !code)
        return RIDGEZ_ERROR_ARGUMENT;
    encoder->finished = true;
    rdz_coder_finish(&encoder->coder);
    return rdz_writer_finish(&encoder->code, code);
}

ridgez_status ridgez_decoder_create(const uint8_t *code, size_t size, ridgez_decoder **decoder)
{
    if (decoder)
        *decoder = NULL;
    if (!decoder || (size && !code))
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_decoder *self = calloc(1, sizeof *self);
    if (!self || rdz_buffer_copy(&self->code, code, size)) {
        free(self);
        return RIDGEZ_ERROR_MEMORY;
    }
    self->coder = rdz_decoder(self->code.data, size);
    *decoder = self;
    return RIDGEZ_OK;
}

void ridgez_decoder_free(ridgez_decoder *decoder)
{
    if (decoder)
        ridgez_buffer_free(&decoder->code);
    free(decoder);
}

static ridgez_status decode(ridgez_decoder *decoder, const double *chances, size_t count,
                            uint8_t *bits)
{
    if (!decoder || (count && !bits) || !are_chances(chances, count))
        return RIDGEZ_ERROR_ARGUMENT;
    /* A store to `bits` could alias the decoder, so a copy is what stays in registers. */
    rdz_coder coder = decoder->coder;
    for (size_t i = 0; i < count; i++) {
        double chance = keep_uncertain(chances[i]);
        bits[i] = rdz_code_bit(&coder, false, round_chance(chance));
    }
    decoder->coder = coder;
    return rdz_coder_failed(&decoder->coder) ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

ridgez_status ridgez_decode_bits(ridgez_decoder *decoder, const double *chances, size_t count,
                                 uint8_t *bits)
{
    ridgez_status status = decode(decoder, chances, count, bits);
    if (status && bits)
        memset(bits, 0, count);
    return status;
}

ridgez_status ridgez_decode_bit(ridgez_decoder *decoder, double chance, bool *bit)
{
    if (!bit)
        return RIDGEZ_ERROR_ARGUMENT;
    uint8_t byte;
    ridgez_status status = ridgez_decode_bits(decoder, &chance, 1, &byte);
    *bit = byte;
    return status;
}

ridgez_status ridgez_decoder_finish(const ridgez_decoder *decoder)
{
    if (!decoder)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_coder coder = decoder->coder;
    return rdz_coder_finish(&coder) ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}
