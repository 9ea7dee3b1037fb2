/* WSQ COEFFICIENTS: The partial picture, its views, and the features of its cells. */
#include "wsq_model.h"

enum {
    XX,
    YY,
    XY,
    RR,
    SUMS
};

Picture new_picture(const Frame *frame)
{
    const Region half = {1, 0, 0};
    return (Picture){half, 2, plane_of(frame, half), plane_of(frame, half)};
}

void enlarge_picture(const Frame *frame, Picture *picture)
{
    const Region whole = {0, 0, 0};
    picture->P = synthesize(frame, picture->P, picture->region, whole);
    picture->Z = synthesize(frame, picture->Z, picture->region, whole);
    picture->region = whole;
    picture->g = 1;
}

static void add_to(Plane plane, Plane more)
{
    for (Int i = 0; i < plane.width * plane.height; i++)
        plane.values[i] = wrap16(plane.values[i] + more.values[i]);
}

void add_to_picture(const Frame *frame, const Picture *picture, const Subband *subband)
{
    Plane result = synthesize(frame, subband->V, subband->region, picture->region);
    add_to(picture->P, result);
    if (subband->k <= 3)
        add_to(picture->Z, result);
}

/* Beyond the edges, the nearest position stands in. */
static Int nearest(Plane plane, Int x, Int y)
{
    return at(plane, clamp(x, 0, plane.width - 1), clamp(y, 0, plane.height - 1));
}

static Int tone(const Frame *frame, Int a)
{
    return limit((256 * a - fixed(frame->mean, 8)) * 8 / max(fixed(frame->scale, 8), 1), 8000);
}

static Int less(Int a, Int b)
{
    return wrap16(a - b);
}

static Int edge(Int a, Int p, Int g)
{
    return limit(less(a, p), 96 * g * g);
}

static Int view_at(const Picture *picture, Int view, Int black, Int white, Int x, Int y)
{
    const Plane P = picture->P;
    const Int g = picture->g, p = at(P, x, y), quarter = (white - black) / 4;
    const Int west = nearest(P, x - 1, y), east = nearest(P, x + 1, y);
    const Int north = nearest(P, x, y - 1), south = nearest(P, x, y + 1);
    const Int clipping = less(clamp(p, black, white), p), ridge = less(p, at(picture->Z, x, y));
    switch (view) {
    case 0:
        return clamp(p, black + quarter, white - quarter) + 4 * clipping;
    case 1:
        return nearest(P, x - 1, y - 1) + nearest(P, x + 1, y + 1) - nearest(P, x + 1, y - 1) -
               nearest(P, x - 1, y + 1);
    case 2:
        return clipping;
    case 3:
        return magnitude(ridge);
    case 4:
        return limit(ridge, 192 * g);
    case 5:
        return edge(west, p, g) + edge(east, p, g) + edge(north, p, g) + edge(south, p, g);
    case 6:
        return min(p, white - 128 * g) - p;
    case 7:
        return magnitude(less(west, east)) + magnitude(less(north, south));
    case 8:
        return west + east - 2 * p;
    default:
        return north + south - 2 * p;
    }
}

Plane make_view(const Frame *frame, const Picture *picture, Int view)
{
    const Int black = picture->g * tone(frame, 0), white = picture->g * tone(frame, 255);
    Plane plane = plane_of(frame, picture->region);
    for (Int y = 0; y < plane.height; y++)
        for (Int x = 0; x < plane.width; x++)
            set(plane, x, y, wrap16(view_at(picture, view, black, white, x, y)));
    return plane;
}

static Int coarse(Int a)
{
    return limit(shift(a, 4), 511);
}

static void sum_by_cell(const Picture *picture, const Plane sums[SUMS])
{
    const Plane P = picture->P;
    for (Int y = 0; y < P.height; y++)
        for (Int x = 0; x < P.width; x++) {
            Int p = at(P, x, y), i = shift(x, 3), j = shift(y, 3);
            Int falling = nearest(P, x + 1, y + 1) - p;
            Int rising = nearest(P, x + 1, y) - nearest(P, x, y + 1);
            Int a = coarse(falling + rising), b = coarse(falling - rising);
            const Int terms[SUMS] = {[XX] = a * a,
                                     [YY] = b * b,
                                     [XY] = a * b,
                                     [RR] = square(coarse(p - at(picture->Z, x, y)))};
            for (Int s = 0; s < SUMS; s++)
                set(sums[s], i, j, at(sums[s], i, j) + terms[s]);
        }
}

static Int weighted_sum(Plane sums, Int i, Int j)
{
    static const Int weight[3] = {2, 4, 1};
    Int sum = 0;
    for (Int y = 0; y < 3; y++)
        for (Int x = 0; x < 3; x++)
            sum += weight[x] * weight[y] * nearest(sums, i + x - 1, j + y - 1);
    return sum;
}

void find_cell_features(const Frame *frame, const Picture *picture, const Plane feature[FEATURES])
{
    const Int columns = feature->width, rows = feature->height;
    const Int white = picture->g * tone(frame, 255);
    Plane sums[SUMS];
    for (Int s = 0; s < SUMS; s++)
        sums[s] = new_plane(columns, rows);
    sum_by_cell(picture, sums);
    for (Int j = 0; j < rows; j++)
        for (Int i = 0; i < columns; i++) {
            Int xx = weighted_sum(sums[XX], i, j), yy = weighted_sum(sums[YY], i, j);
            Int xy = weighted_sum(sums[XY], i, j), rr = weighted_sum(sums[RR], i, j);
            Int e = xx + yy + 1024;
            const Int found[FEATURES] = {
                (xx - yy) * 2048 / e,
                xy * 4096 / e,
                magnitude(xy * 4096 / e),
                logarithm(e) - logarithm(rr + 512) - 1536,
                (logarithm(e) - 12288) / 2,
                limit(white - at(picture->Z, 8 * i, 8 * j), 3072) - 1024,
            };
            for (Int f = 0; f < FEATURES; f++)
                set(feature[f], i, j, found[f]);
        }
}
