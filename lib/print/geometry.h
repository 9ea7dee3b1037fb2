/* Points and angles in the plane of a print. Columns run rightwards (+x) and rows downwards (+y).
 *
 * An angle is an integer with RDZ_TURN units to the full turn, measured from +x towards +y. It fits
 * in a byte and wraps by itself. The trigonometry here is approximate, and has no tables or
 * branches, so that loops which use it become vector code. */
#ifndef RDZ_GEOMETRY_H
#define RDZ_GEOMETRY_H

#include <math.h>
#include <stdint.h>

/* A position or a vector, in pixels. */
typedef struct {
    float x, y;
} rdz_point;

static inline rdz_point rdz_point_minus(rdz_point a, rdz_point b)
{
    return (rdz_point){a.x - b.x, a.y - b.y};
}

static inline float rdz_squared_length(rdz_point vector)
{
    return vector.x * vector.x + vector.y * vector.y;
}

enum {
    RDZ_TURN_BITS = 8,
    RDZ_TURN = 1 << RDZ_TURN_BITS,
    RDZ_HALF_TURN = RDZ_TURN / 2,
    RDZ_QUARTER_TURN = RDZ_TURN / 4
};

#define RDZ_PI ((float)M_PI)
#define RDZ_TURN_UNIT (2 * RDZ_PI / RDZ_TURN) /* one unit of an angle, in radians */

/* Rounds to the nearest unit. A cast rounds towards zero, so four turns are added first to make the
 * angle positive; it must be above -4 turns. */
static inline int rdz_turn_from_radians(float angle)
{
    return (int)(angle * (1 / RDZ_TURN_UNIT) + (4 * RDZ_TURN + 0.5F)) & (RDZ_TURN - 1);
}

/* Approximates atan2f(y, x) to a quarter of a degree. Within a quadrant, `ratio` is the tangent of
 * the angle from the diagonal, and a parabola fits its arctangent. */
static inline float rdz_radians_of(float x, float y)
{
    const float bulge = 0.273F; /* of the parabola above its chord */
    const float tiny = 1e-20F;  /* avoids 0 / 0 at the origin */
    float ratio = (fabsf(y) - fabsf(x)) / (fabsf(y) + fabsf(x) + tiny);
    float from_y_axis = RDZ_PI / 4 - ratio * (RDZ_PI / 4 + bulge * (1 - fabsf(ratio)));
    return copysignf(RDZ_PI / 2 - copysignf(from_y_axis, x), y);
}

/* The direction of the vector (x, y), from 0 to 255. */
static inline int rdz_turn_of(float x, float y)
{
    return rdz_turn_from_radians(rdz_radians_of(x, y));
}

/* Wraps an angle into the range from -128 to 127. */
static inline int rdz_turn_signed(int angle)
{
    return ((angle + RDZ_HALF_TURN) & (RDZ_TURN - 1)) - RDZ_HALF_TURN;
}

/* Given the angle between two directions, returns that between their lines, from -64 to 63. */
static inline int rdz_turn_between_lines(int angle)
{
    return ((angle + RDZ_QUARTER_TURN) & (RDZ_HALF_TURN - 1)) - RDZ_QUARTER_TURN;
}

/* Returns RDZ_HALF_TURN if two directions that differ by this angle point apart, and else 0. */
static inline int rdz_turn_opposed(int angle)
{
    return (angle + RDZ_QUARTER_TURN) & RDZ_HALF_TURN;
}

/* A parabola over each half turn, sharpened by its own square, is within 0.0011 of the sine. */
static inline float rdz_turn_sine(int angle)
{
    const float sharpening = 0.225F;
    float half_turns = (float)rdz_turn_signed(angle) * (1.0F / RDZ_HALF_TURN);
    float parabola = 4 * half_turns * (1 - fabsf(half_turns));
    return parabola * (1 - sharpening + sharpening * fabsf(parabola));
}

static inline float rdz_turn_cosine(int angle)
{
    return rdz_turn_sine(angle + RDZ_QUARTER_TURN);
}

/* The point that lies `distance` from `start` in a direction. */
static inline rdz_point rdz_point_towards(rdz_point start, int direction, float distance)
{
    return (rdz_point){start.x + distance * rdz_turn_cosine(direction),
                       start.y + distance * rdz_turn_sine(direction)};
}

#endif
