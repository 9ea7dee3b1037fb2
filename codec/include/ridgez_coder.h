/* The arithmetic coder, for a model of the caller's own. Programs include ridgez.h.
 *
 * The caller gives each bit with its chance: the probability that the bit is 1. A decoder that is
 * given the same chances in the same order gives the same bits. The code holds nothing else: no
 * header, no count of its bits, and no checksum.
 *
 * A chance is a number from 0 to 1. One that is nearer than RIDGEZ_MIN_CHANCE to either end counts
 * as that near, so a bit that was called impossible still decodes, and costs 16 bits. The coder
 * then rounds it to the nearest multiple of RIDGEZ_MIN_CHANCE. NaN, or a number outside the range,
 * is RIDGEZ_ERROR_ARGUMENT: the call then codes none of its bits, and the coder can go on.
 *
 * One thread at a time may use an encoder or a decoder. */
#ifndef RIDGEZ_CODER_H
#define RIDGEZ_CODER_H

#include "ridgez_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RIDGEZ_MIN_CHANCE (1.0 / 65536)

typedef struct ridgez_encoder ridgez_encoder;

ridgez_status ridgez_encoder_create(ridgez_encoder **encoder);
void ridgez_encoder_free(ridgez_encoder *encoder);

ridgez_status ridgez_encode_bit(ridgez_encoder *encoder, bool bit, double chance);
/* Each bit has a byte, and any byte but 0 is a 1. `costs` is null, or has room for the ideal length
 * of each bit. */
ridgez_status ridgez_encode_bits(ridgez_encoder *encoder, const uint8_t *bits,
                                 const double *chances, size_t count, float *costs);

/* The ideal length of the bits so far: the sum of -log2 of each one's probability. It uses the
 * chances before they are rounded. */
double ridgez_encoder_ideal_bits(const ridgez_encoder *encoder);

/* Ends the code and hands it over. To encode or finish after that is RIDGEZ_ERROR_ARGUMENT. */
ridgez_status ridgez_encoder_finish(ridgez_encoder *encoder, ridgez_buffer *code);

typedef struct ridgez_decoder ridgez_decoder;

/* The decoder keeps its own copy of the code. */
ridgez_status ridgez_decoder_create(const uint8_t *code, size_t size, ridgez_decoder **decoder);
void ridgez_decoder_free(ridgez_decoder *decoder);

/* RIDGEZ_ERROR_DAMAGED if the code runs out, and from then on. The bits of a failed call are 0. */
ridgez_status ridgez_decode_bit(ridgez_decoder *decoder, double chance, bool *bit);
ridgez_status ridgez_decode_bits(ridgez_decoder *decoder, const double *chances, size_t count,
                                 uint8_t *bits);

/* RIDGEZ_ERROR_DAMAGED unless the code ends where an encoder would have ended it after the bits so
 * far. That shows most wrong lengths and wrong chances, but it is no checksum. */
ridgez_status ridgez_decoder_finish(const ridgez_decoder *decoder);

#ifdef __cplusplus
}
#endif

#endif
