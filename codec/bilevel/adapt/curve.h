/* The logistic curve in integers, which turns a logit into a chance for the arithmetic coder.
 *
 * It also gives a pixel's error: the pixel less its chance of being ink, in the coder's units. The
 * error is the slope of the pixel's cost against its logit, negated. So every stage in this folder
 * learns by gradient descent when it moves in proportion to the error. A decoder repeats all of
 * that learning, so it costs no bits. */
#ifndef RDZ_CURVE_H
#define RDZ_CURVE_H

#include "codec/bilevel/net/net.h"

enum {
    RDZ_LOG_BITS = 16,                    /* fraction bits of rdz_log2 */
    RDZ_RATE_BITS = 15,                   /* fraction bits of a table's learning rate */
    RDZ_CURVE_SHIFT = RDZ_LOGIT_BITS - 5, /* there are 32 points to a unit of logit */
    /* The points on each side of logit 0. The curve is flat for odds beyond e^12, but it reaches as
     * far as a sum of three 16-bit logits can, so that no look-up needs a clamp. */
    RDZ_CURVE_REACH = 3 << (15 - RDZ_CURVE_SHIFT)
};

/* Most pixels have the likelier colour, so each point has ready what such a pixel teaches. */
typedef struct {
    uint16_t chance;              /* of the likelier colour */
    int16_t near_move, wide_move; /* rdz_move of the error, at the rate of each table */
    int16_t error;
} rdz_curve_point;

/* Fills 2 * RDZ_CURVE_REACH points, with logit 0 in the middle. */
void rdz_curve_fill(rdz_curve_point *curve, unsigned near_rate, unsigned wide_rate);

RDZ_INLINE const rdz_curve_point *rdz_curve_at(const rdz_curve_point *curve, int64_t logit)
{
    return curve + RDZ_CURVE_REACH + (logit >> RDZ_CURVE_SHIFT);
}

/* The error of a pixel that has the less likely colour. */
RDZ_INLINE int32_t rdz_unlikely_error(const rdz_curve_point *point, bool ink)
{
    return ink ? point->chance : -point->chance;
}

RDZ_INLINE int32_t rdz_curve_error(const rdz_curve_point *curve, int32_t logit, bool ink)
{
    const rdz_curve_point *point = rdz_curve_at(curve, logit);
    bool likelier = ink == (logit >= 0);
    return likelier ? point->error : rdz_unlikely_error(point, ink);
}

/* How far an error moves an entry of a table of corrections. */
RDZ_INLINE int16_t rdz_move(int32_t error, unsigned rate)
{
    return (int16_t)rdz_rounded(error * (int32_t)rate, RDZ_RATE_BITS);
}

/* The binary logarithm of a positive number. */
uint32_t rdz_log2(uint32_t value);

#endif
