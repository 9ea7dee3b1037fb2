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
static inline int rdz_turn_from_radians(float angle)
{
    return (int)(angle * (1 / RDZ_TURN_UNIT) + (4 * RDZ_TURN + 0.5F)) & (RDZ_TURN - 1);
}

/* atan2f(y, x) to a quarter of a degree, and many times faster. Within a quadrant, `ratio` is the
 * tangent of the angle from the diagonal, whose arctangent a parabola fits. */
static inline float rdz_radians_of(float x, float y)
{
    const float bulge = 0.273F;
    float ratio = (fabsf(y) - fabsf(x)) / (fabsf(y) + fabsf(x) + 1e-20F);
    float from_y_axis = RDZ_PI / 4 - ratio * (RDZ_PI / 4 + bulge * (1 - fabsf(ratio)));
    return copysignf(RDZ_PI / 2 - copysignf(from_y_axis, x), y);
}

static inline int rdz_turn_of(float x, float y)
{
    return rdz_turn_from_radians(rdz_radians_of(x, y));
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

/* Within 0.0011: a parabola over each half turn, sharpened by its own square. It needs no table, so
 * loops over it become vector code. */
static inline float rdz_turn_sine(int angle)
{
    const float sharpening = 0.225F;
    float halves = (float)rdz_turn_signed(angle) * (1.0F / RDZ_HALF_TURN);
    float parabola = 4 * halves * (1 - fabsf(halves));
    return parabola * (1 - sharpening + sharpening * fabsf(parabola));
}

static inline float rdz_turn_cosine(int angle)
{
    return rdz_turn_sine(angle + RDZ_QUARTER_TURN);
}

#endif
