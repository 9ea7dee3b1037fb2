/* WSQ COEFFICIENTS: The integer transform. */
#include "wsq_model.h"

typedef struct {
    Int o, w;
} Tap;

typedef struct {
    bool odd; /* whether the filters' lengths are */
    Int count;
    Tap tap[32];
} Taps;

/* A row or a column of a plane. */
typedef struct {
    Int *first;
    Int n, apart;
} Line;

typedef struct {
    Int index, sign;
} Place;

static Taps taps_of(const Frame *frame, Int b)
{
    const Filter *filter = &frame->filter[b];
    Taps taps = {.odd = filter->length % 2 == 1};
    for (Int i = 0; i < min(16, (filter->length + 1) / 2); i++) {
        Int h = limit(fixed(filter->tap[i], 15) * (filter->negative[i] ? -1 : 1), 32767);
        if (taps.odd) {
            taps.tap[taps.count++] = (Tap){b - i, h};
            if (i > 0)
                taps.tap[taps.count++] = (Tap){b + i, h};
        } else {
            taps.tap[taps.count++] = (Tap){-i, h};
            taps.tap[taps.count++] = (Tap){1 + i, h * (1 - 2 * b)};
        }
    }
    return taps;
}

static Int sample(bool odd, Int n, Int j)
{
    if (n == 1)
        return 0;
    if (odd) {
        j = mod(j, 2 * n - 2);
        return min(j, 2 * n - 2 - j);
    }
    j = mod(j, 2 * n);
    return min(j, 2 * n - 1 - j);
}

static Place coefficient(bool odd, Int n, Int b, Int j)
{
    if (n == 1)
        return (Place){0, 1};
    if (odd)
        return (Place){sample(odd, n, 2 * j + b) / 2, 1};
    j = mod(j, n);
    Int m = n - 1 - j;
    if (j == m && b == 1)
        return (Place){0, 0};
    return j <= m ? (Place){j, 1} : (Place){m, 1 - 2 * b};
}

static Int product(Int a, Int w)
{
    return rounded(a * w, 15);
}

/* The taps are those of t's band. */
static void analysis(const Taps *taps, Line s, Line t)
{
    for (Int j = 0; j < t.n; j++) {
        Int sum = 0;
        for (const Tap *tap = taps->tap; tap < taps->tap + taps->count; tap++)
            sum += product(s.first[sample(taps->odd, s.n, 2 * j + tap->o) * s.apart], tap->w);
        t.first[j * t.apart] = wrap16(sum);
    }
}

/* The taps are those of band 1 - b. */
static void synthesis(const Taps *taps, Int b, bool along_row, Line t, Line s)
{
    for (Int j = 0; j < s.n; j++) {
        Int sum = 0;
        for (const Tap *tap = taps->tap; tap < taps->tap + taps->count; tap++) {
            if (mod(j + tap->o, 2) == 0)
                continue;
            Place place = coefficient(taps->odd, s.n, b, (j + tap->o - 1) / 2);
            Int a = t.first[place.index * t.apart], w = mod(j, 2) == b ? tap->w : -tap->w;
            sum += along_row ? product(wrap16(place.sign * a), w) : product(a, place.sign * w);
        }
        s.first[j * s.apart] = wrap16(sum);
    }
}

static Line row(Plane plane, Int y)
{
    return (Line){plane.values + y * plane.width, plane.width, 1};
}

static Line column(Plane plane, Int x)
{
    return (Line){plane.values + x, plane.height, plane.width};
}

static Region parent_of(Region region)
{
    return (Region){region.d - 1, region.c / 2, region.r / 2};
}

Plane analyse(const Frame *frame, Plane plane, Region from, Region to)
{
    if (to.d == from.d)
        return plane;
    Plane parent = analyse(frame, plane, from, parent_of(to)), child = plane_of(frame, to);
    Plane between = new_plane(parent.width, child.height);
    Taps down = taps_of(frame, band(to.r)), along = taps_of(frame, band(to.c));
    for (Int x = 0; x < between.width; x++)
        analysis(&down, column(parent, x), column(between, x));
    for (Int y = 0; y < between.height; y++)
        analysis(&along, row(between, y), row(child, y));
    return child;
}

Plane synthesize(const Frame *frame, Plane plane, Region from, Region to)
{
    if (from.d == to.d)
        return plane;
    Plane parent = plane_of(frame, parent_of(from));
    Plane between = new_plane(parent.width, plane.height);
    Taps along = taps_of(frame, 1 - band(from.c)), down = taps_of(frame, 1 - band(from.r));
    for (Int y = 0; y < between.height; y++)
        synthesis(&along, band(from.c), true, row(plane, y), row(between, y));
    for (Int x = 0; x < between.width; x++)
        synthesis(&down, band(from.r), false, column(between, x), column(parent, x));
    return synthesize(frame, parent, parent_of(from), to);
}
