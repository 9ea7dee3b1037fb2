/* The logistic function in integers, and what a pixel teaches at each point of it. */
#ifndef RDZ_CURVE_H
#define RDZ_CURVE_H

#include "codec/bilevel/net/net.h"

enum {
    RDZ_LOG_BITS = 16,
    RDZ_RATE_BITS = 15,                   /* fraction bits of a learning rate */
    RDZ_CURVE_SHIFT = RDZ_LOGIT_BITS - 5, /* 32 points to a unit of logit */
    /* It is flat for odds beyond e^12, but reaches as far as a sum of three 16-bit logits can. */
    RDZ_CURVE_REACH = 3 << (15 - RDZ_CURVE_SHIFT)
};

typedef struct {
    uint16_t chance;              /* of the likelier colour */
    int16_t near_move, wide_move; /* of the corrections, if that colour comes */
    int16_t error;                /* likewise */
} rdz_curve_point;

/* Fills 2 * RDZ_CURVE_REACH points, with logit 0 in the middle. */
void rdz_curve_fill(rdz_curve_point *curve, unsigned near_rate, unsigned wide_rate);

RDZ_INLINE const rdz_curve_point *rdz_curve_at(const rdz_curve_point *curve, int64_t logit)
{
    return curve + RDZ_CURVE_REACH + (logit >> RDZ_CURVE_SHIFT);
}

/* A pixel's error is the pixel less its chance of being ink, in the coder's units. It is also the
 * slope of the pixel's cost against its logit, negated, so all learning is in proportion to it. */
RDZ_INLINE int32_t rdz_curve_error(const rdz_curve_point *curve, int32_t logit, bool ink)
{
    const rdz_curve_point *point = rdz_curve_at(curve, logit);
    return ink == (logit >= 0) ? point->error : ink ? point->chance : -point->chance;
}

/* The binary logarithm of a positive number, with RDZ_LOG_BITS of fraction. */
uint32_t rdz_log2(uint32_t value);

/* How far an error moves a correction. */
RDZ_INLINE int16_t rdz_move(int32_t error, unsigned rate)
{
    return (int16_t)((error * (int32_t)rate + (1 << (RDZ_RATE_BITS - 1))) >> RDZ_RATE_BITS);
}

#endif
