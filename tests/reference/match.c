/* A FORECAST: match features and the window, which compare the page with the warped print. */
#include "scene.h"

/* Relative to the forecast's own pixel. */
typedef struct {
    Int left, right, top, bottom;
} Rectangle;

typedef struct {
    Rectangle part[2];
} Set;

static const Set NEAR = {{{-8, -1, -7, 0}, {0, 7, -8, -1}}};
static const Set BESIDE = {{{-16, -9, -7, 0}, {8, 15, -8, -1}}};
static const Set LAST = {{{-8, -1, -2, 0}, {0, 7, -3, -1}}};

typedef struct {
    Int miss, own, other;
} Sums;

static Sums sums(const Scene *s, Int x, Int y, Set set, Int u, Int v)
{
    Sums sum = {0};
    for (Int i = 0; i < 2; i++)
        for (Int r = y + set.part[i].top; r <= y + set.part[i].bottom; r++)
            for (Int c = x + set.part[i].left; c <= x + set.part[i].right; c++) {
                Int own = pixel_at(s->page, c, r), other = B(s, c + u, r + v);
                sum.miss += own ^ other;
                sum.own += own;
                sum.other += other;
            }
    return sum;
}

static Int miss(const Scene *s, Int x, Set set, Int u, Int v)
{
    return sums(s, x, s->y, set, u, v).miss;
}

static Int cost(const Scene *s, Int x, Int u, Int v)
{
    Int M = s->model.match_radius, distance = square(u) + square(v);
    if (M == 0)
        return miss(s, x, NEAR, u, v) + 2 * distance + 8 * (distance > 0);
    Set area = {{{-M, -1, -M, 0}, {0, M, -M, -1}}};
    return 99 * miss(s, x, area, u, v) + distance;
}

static Vector search(const Scene *s, Int x)
{
    Vector best = {0, 0};
    Int least = cost(s, x, 0, 0);
    for (Int v = -s->deform; v <= s->deform; v++)
        for (Int u = -s->deform; u <= s->deform; u++) {
            Int candidate = cost(s, x, u, v);
            if (candidate < least) {
                least = candidate;
                best = (Vector){u, v};
            }
        }
    return best;
}

static void append_match_features(Values *inputs, const Scene *s, Int x, Int u, Int v)
{
    Sums near = sums(s, x, s->y, NEAR, u, v), beside = sums(s, x, s->y, BESIDE, u, v);
    Int high = sums(s, x, s->y - 8, NEAR, u, v).miss + sums(s, x, s->y - 8, BESIDE, u, v).miss;
    Int right = miss(s, x, NEAR, u + 1, v), left = miss(s, x, NEAR, u - 1, v);
    Int down = miss(s, x, NEAR, u, v + 1), up = miss(s, x, NEAR, u, v - 1);
    Int raw[12] = {
        3 * near.miss,
        (near.miss + beside.miss + high) * 3 / 4,
        6 * miss(s, x, LAST, u, v),
        64 + 2 * (right - left),
        64 + 2 * (down - up),
        32 + 2 * (right + left - 2 * near.miss),
        32 + 2 * (down + up - 2 * near.miss),
        64 + 2 * (near.own - near.other),
        64 + near.own - near.other + beside.own - beside.other,
        4 * near.other,
        64 + 24 * u,
        64 + 24 * v,
    };
    append_features(inputs, raw, 12);
}

void append_match_features_and_window(Values *inputs, const Scene *s, Int x)
{
    const Model *m = &s->model;
    Vector best = search(s, x);
    if (m->bare)
        for (Int i = 0; i < 12; i++)
            append(inputs, 64);
    else
        append_match_features(inputs, s, x, best.x, best.y);
    for (Int r = s->y - m->above; r <= s->y + m->below; r++)
        for (Int c = x - m->side; c <= x + m->step + m->side - 1; c++)
            append(inputs, pixel_at(s->warped, c + best.x, r + best.y));
}
