/* Prediction and correction, which is how a recipe codes every choice that a file's writer had.
 *
 * Both directions predict what the usual writer would do, and a flag says whether it did. A flag
 * learns its odds, so a prediction that always holds soon costs next to nothing. One that fails
 * costs some bits, and never the file.
 *
 * Throughout the recipe's code, `actual` is what the file has. Only an encoder knows that. A
 * decoder passes any value in its place, and gets the true one back. */
#ifndef RDZ_RECIPE_CORRECT_H
#define RDZ_RECIPE_CORRECT_H

#include "codec/coder/symbols.h"

/* The place of the highest bit that is set. The value must not be 0. */
static inline unsigned rdz_top_bit(uint32_t value)
{
    return 31 - (unsigned)__builtin_clz(value);
}

/* Codes any number below 2^31: first its width in bits, and then those bits. */
static inline uint32_t rdz_code_number(rdz_coder *coder, uint32_t actual)
{
    const unsigned width_bits = 5;
    unsigned actual_width = actual ? rdz_top_bit(actual) + 1 : 0;
    unsigned width = rdz_code_bits(coder, actual_width, width_bits);
    return rdz_code_bits(coder, actual, width);
}

/* Codes whether a prediction holds and, if it does not, the actual value in `bits` bits. */
static inline uint32_t rdz_correct(rdz_coder *coder, rdz_flag *holds, uint32_t actual,
                                   uint32_t predicted, unsigned bits)
{
    if (rdz_code_flag(coder, holds, actual == predicted))
        return predicted;
    return rdz_code_bits(coder, actual, bits);
}

/* The same, for a value that may be any number below 2^31. */
static inline uint32_t rdz_correct_number(rdz_coder *coder, rdz_flag *holds, uint32_t actual,
                                          uint32_t predicted)
{
    if (rdz_code_flag(coder, holds, actual == predicted))
        return predicted;
    return rdz_code_number(coder, actual);
}

#endif
