/* Angles as bytes: 256 to the turn, from +x towards +y, so that they wrap by themselves. */
#ifndef RDZ_TURN_H
#define RDZ_TURN_H

#include <math.h>
#include <stdint.h>

enum {
    RDZ_QUARTER_TURN = 64,
    RDZ_HALF_TURN = 128,
    RDZ_TURN = 256
};

#define RDZ_PI ((float)M_PI)
#define RDZ_TURN_UNIT (2 * RDZ_PI / RDZ_TURN) /* in radians */

/* For angles above -4 turns. */
static inline uint8_t rdz_turn_from_radians(float angle)
{
    return (uint8_t)(int)(angle * (1 / RDZ_TURN_UNIT) + (4 * RDZ_TURN + 0.5F));
}

/* The angle of a vector to a quarter of a degree, many times faster than atan2f. */
static inline uint8_t rdz_turn_of(float x, float y)
{
    float ratio = (fabsf(y) - fabsf(x)) / (fabsf(y) + fabsf(x) + 1e-20F);
    float from_y_axis = RDZ_PI / 4 - ratio * (RDZ_PI / 4 + 0.273F * (1 - fabsf(ratio)));
    return rdz_turn_from_radians(copysignf(RDZ_PI / 2 - copysignf(from_y_axis, x), y));
}

/* The same angle from -128 to 127. */
static inline int rdz_turn_signed(int angle)
{
    return ((angle + RDZ_HALF_TURN) & (RDZ_TURN - 1)) - RDZ_HALF_TURN;
}

/* The angle between two lines, from -64 to 63, given that between their directions. */
static inline int rdz_turn_between_lines(int angle)
{
    return ((angle + RDZ_QUARTER_TURN) & (RDZ_HALF_TURN - 1)) - RDZ_QUARTER_TURN;
}

/* Whether two directions that differ by this angle point apart. */
static inline int rdz_turn_opposed(int angle)
{
    return (angle + RDZ_QUARTER_TURN) & RDZ_HALF_TURN;
}

/* Cosine and sine by angle. */
typedef struct {
    float at[RDZ_TURN][2];
} rdz_circle;

static inline void rdz_circle_fill(rdz_circle *circle)
{
    for (int i = 0; i < RDZ_TURN; i++) {
        circle->at[i][0] = cosf((float)i * RDZ_TURN_UNIT);
        circle->at[i][1] = sinf((float)i * RDZ_TURN_UNIT);
    }
}

#endif
