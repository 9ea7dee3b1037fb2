/* The logistic function in integers, and what a pixel teaches at each point of it. */
#ifndef RDZ_CURVE_H
#define RDZ_CURVE_H

#include "lib/net/net.h"

enum {
    RDZ_RATE_BITS = 15,                   /* fraction bits of a learning rate */
    RDZ_CURVE_SHIFT = RDZ_LOGIT_BITS - 5, /* 32 points to a unit of logit */
    /* It is flat beyond 12, but reaches as far as a logit and two corrections can. */
    RDZ_CURVE_REACH = 3 << (15 - RDZ_CURVE_SHIFT)
};

typedef struct {
    uint16_t chance;              /* of the likelier colour */
    int16_t near_move, wide_move; /* of the corrections, if that colour comes */
    int16_t padding;              /* for a size that an address can scale by */
} rdz_curve_point;

/* Fills 2 * RDZ_CURVE_REACH points, with logit 0 in the middle. */
void rdz_curve_fill(rdz_curve_point *curve, unsigned near_rate, unsigned wide_rate);

/* The error is the pixel less its chance of being ink, in the coder's units. */
RDZ_INLINE int16_t rdz_move(int32_t error, unsigned rate)
{
    return (int16_t)((error * (int32_t)rate + (1 << (RDZ_RATE_BITS - 1))) >> RDZ_RATE_BITS);
}

#endif
