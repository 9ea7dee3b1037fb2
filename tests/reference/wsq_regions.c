/* WSQ COEFFICIENTS: Regions and subbands, and Values. */
#include "wsq_model.h"

static bool is_split(Region region)
{
    const Int d = region.d, sum = region.c + region.r;
    return d == 0 || d == 1 || d == 3 || (d == 2 && sum < 2) || (d == 4 && sum == 0);
}

/* Lists the subbands within a region, and returns the place after them. */
static Region *list_within(Region region, Region *next)
{
    if (!is_split(region)) {
        *next = region;
        return next + 1;
    }
    for (Int i = 0; i < 4; i++)
        next =
            list_within((Region){region.d + 1, 2 * region.c + i % 2, 2 * region.r + i / 2}, next);
    return next;
}

void list_subbands(Region regions[SUBBANDS])
{
    list_within((Region){0, 0, 0}, regions);
}

/* The width of column c at depth d, or likewise the height of a row. */
static Int side(Int whole, Int d, Int c)
{
    return d == 0 ? whole : (side(whole, d - 1, c / 2) + 1 - band(c)) / 2;
}

Plane shape_of(const Frame *frame, Region region)
{
    return (Plane){side(frame->W, region.d, region.c), side(frame->H, region.d, region.r), NULL};
}

Plane new_plane(Int width, Int height)
{
    return (Plane){width, height, allocate(width * height, sizeof(Int))};
}

Plane plane_of(const Frame *frame, Region region)
{
    Plane shape = shape_of(frame, region);
    return new_plane(shape.width, shape.height);
}

void count_coefficients(const Frame *frame, Int S[SUBBANDS + 1])
{
    Region regions[SUBBANDS] = {{0}};
    list_subbands(regions);
    S[0] = 0;
    for (Int k = 0; k < SUBBANDS; k++) {
        Plane shape = shape_of(frame, regions[k]);
        S[k + 1] = S[k] + (is_coded(frame, k) ? shape.width * shape.height : 0);
    }
}

Int fixed(Decimal decimal, Int n)
{
    Int quotient = decimal.digits * power(n + 1);
    for (Int i = 0; i < decimal.places; i++)
        quotient /= 10;
    return (quotient + 1) / 2;
}

Int step_of(const Frame *frame, Int k)
{
    return clamp(fixed(frame->bin[k], 7), 16, power(19));
}

Int value(const Frame *frame, Int k, Int q)
{
    if (q <= 0)
        return q == 0 ? 0 : -value(frame, k, -q);
    Int step = step_of(frame, k);
    Int widening = (min(fixed(frame->zero[k], 7), power(19)) - step) / 2;
    return min(shift(q * step + widening, 4), 32767);
}
