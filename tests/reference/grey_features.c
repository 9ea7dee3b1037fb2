/* GREY PAGES: Fits, Features, and what they keep of each pixel. */
#include "grey.h"

static const Int dx[48] = {-1, 0, -1, 1, -2, 0, -2, 2, -1, 1, -2, 2, -3, 0, -3, 3,
                           -1, 1, -3, 3, -2, 2, -4, 0, -4, 4, -1, 1, -3, 3, -4, 4,
                           -2, 2, -5, 0, -4, 4, -3, 3, -5, 5, -1, 1, -5, 5, -2, 2};
static const Int dy[48] = {0, 1, 1, 1, 0, 2, 1, 1, 2, 2, 2, 2, 0, 3, 1, 1, 3, 3, 2, 2, 3, 3, 0, 4,
                           1, 1, 4, 4, 3, 3, 2, 2, 4, 4, 0, 5, 3, 3, 4, 4, 1, 1, 5, 5, 2, 2, 5, 5};

/* V(c, r) or E(c, r), while y is the current row. */
Int plane_at(const Grey *g, const Int *plane, Int y, Int c, Int r)
{
    if (r < 0 && y > 0)
        r = 0;
    if (r < 0 || (c < 0 && r == 0))
        return plane == g->V ? 16 * g->first : 0;
    return c < 0 ? plane[(r - 1) * g->W] : plane[r * g->W + min(c, g->W - 1)];
}

static Int side_at(const Grey *g, const Int *plane, Int x, Int y, Int outside)
{
    return x < 0 || y < 0 || x >= g->W || y >= g->H ? outside : plane[y * g->W + x];
}

Fit new_fit(FitDesign design, Int width)
{
    Cell *cells = allocate((min(width, 8192) - 1) / design.block + 3, sizeof *cells);
    return (Fit){design, cells + 1, NULL, -1, -1};
}

static void make_ready(Fit *fit, Int x, Int y, bool along_row)
{
    if (fit->y == y && fit->block == x / fit->design.block)
        return;
    Cell *k = fit->cell = fit->cells + (along_row ? 0 : mod(x, 8192) / fit->design.block);
    if (along_row && fit->y != y)
        *k = (Cell){0};
    fit->y = y;
    fit->block = x / fit->design.block;
    Int n = fit->design.taps, greatest = power(16);
    for (Int i = 0; i < n; i++) {
        for (Int j = 0; j < n; j++) {
            Int t = shift(k[-1].A[i][j], 2) + shift(k->A[i][j], 1) + shift(k[1].A[i][j], 2);
            t = along_row ? k->A[i][j] : t;
            k->A[i][j] = t - shift(t, fit->design.memory);
        }
        k->w[i] = along_row ? k->w[i] : rounded(k[-1].w[i] + k->w[i], 1);
        greatest = max(greatest, k->A[i][i]);
    }
    Int s = length(greatest) - 17, ridge = shift(along_row ? 3 * power(19) : 8192, s) + 1;
    for (Int i = 1; i < n; i++) {
        Int t = 4096 * shift(k->A[0][i], s) - ridge * k->w[i];
        for (Int j = 0; j < n; j++)
            t -= shift(k->A[j][i], s) * k->w[j];
        k->w[i] = limit(k->w[i] + limit(wrap32(t) / (shift(k->A[i][i], s) + ridge), 16384), 16384);
    }
}

static Int predict(const Fit *fit, const Int *e)
{
    Int sum = 0;
    for (Int i = 0; i < fit->design.taps; i++)
        sum += fit->cell->w[i] * e[i];
    return limit(shift(wrap32(sum), 12), 8192);
}

static void add(const Fit *fit, const Int *e, Int target)
{
    for (Int i = 0; i < fit->design.taps; i++)
        for (Int j = 0; j < fit->design.taps; j++)
            fit->cell->A[i][j] += rounded(i ? e[i] : target, 2) * rounded(j ? e[j] : target, 2);
}

static void find_shape(GreyPixel *p)
{
    Int sum = 0;
    p->base = (p->n[0] + p->n[1]) / 2;
    for (Int i = 0; i < 12; i++)
        sum += magnitude(p->n[i] - p->base);
    p->contrast = sum / 12 + 16;
    for (Int i = 0; i < 48; i++)
        p->shape[i] = over(p->n[i] - p->base, p->contrast);
}

static void see_pattern(const Grey *g, GreyPixel *p, Int *extra)
{
    static const Int right[7] = {0, -1, 0, -1, 1, 0, -1}, up[7] = {0, 0, 1, 1, 1, 0, 0};
    for (Int i = 0; i < 7; i++)
        extra[1 + i] = side_at(g, i < 5 ? g->bias : g->spread, p->x + right[i], p->y - up[i], 0);
    for (Int i = 1; i <= 3; i++)
        p->side[i] = over(times(extra[i], p->u), p->contrast);
}

static void see_mate(Grey *g, GreyPixel *p, Int *extra)
{
    GreyPixel m;
    Int ahead[6], mismatch = 0;
    for (Int i = 0; i < 48; i++)
        m.n[i] = side_at(g, g->mate, p->x + dx[i], p->y - dy[i], g->outside_mate);
    find_shape(&m);
    for (Int i = 0; i < 6; i++) {
        Int value = side_at(g, g->mate, p->x - dx[i], p->y + dy[i], g->outside_mate);
        ahead[i] = over(value - m.base, m.contrast);
        extra[8 + i] = shift(ahead[i], 1);
    }
    for (Int i = 1; i <= 5; i++)
        extra[13 + i] = shift(m.shape[i], 1);
    for (Int i = 0; i < 12; i++)
        mismatch += magnitude(m.shape[i] - p->shape[i]);
    Int here = over(g->mate[p->y * g->W + p->x] - m.base, m.contrast);
    Int surprise = limit(here - predict(&g->fit[0], m.shape), 8192);
    extra[19] = shift(here, 1);
    extra[20] = surprise;
    bool copy = m.contrast > 16;
    for (Int i = 0; i < 12; i++)
        copy = copy && m.n[i] == p->n[i];
    p->twin = copy ? g->mate[p->y * g->W + p->x] : p->twin;
    extra[21] = copy ? -2048 : shift(mismatch, 4);
    extra[22] = shift(logarithm(m.contrast) - logarithm(p->contrast), 2);
    if (g->model >= 19) {
        Int gap = g->mate[p->y * g->W + p->x] - p->linear - shift(g->recent_gap, 8);
        g->recent_gap += gap;
        extra[23] = shift(over(times(surprise, m.contrast), p->u), 1);
        p->side[4] = over(times(surprise, m.contrast), p->contrast);
        p->side[5] = over(gap, p->contrast);
        for (Int i = 0; i <= 1; i++)
            p->side[6 + i] = over(times(ahead[i], m.contrast), p->contrast);
        return;
    }
    extra[23] = shift(over(times(surprise, p->contrast), p->u), 1);
    p->side[4] = surprise;
    p->side[5] = here;
    p->side[6] = ahead[0];
    p->side[7] = ahead[1];
}

static Int size(const GreyPixel *p, Int a)
{
    return shift(logarithm(a + 4) - logarithm(p->u), 1);
}

static Int pairs(const GreyPixel *p, Int a, Int b, Int c, Int d)
{
    return size(p, shift(magnitude(p->n[a] - p->n[b]) + magnitude(p->n[c] - p->n[d]), 1));
}

static Int from(const GreyPixel *p, Int a)
{
    return over(shift(a - p->centre, 1), p->u);
}

static void find_hints(const Grey *g, const GreyPixel *p, Int *input)
{
    const Int T = 16 * g->top, last = g->design->fits - 1, x = p->x, y = p->y, u = p->u, *n = p->n;
    const Int hints[32] = {
        1024,
        shift(logarithm(p->contrast) - logarithm(u), 1),
        shift(min(logarithm(u) - 3550, 2048), 1),
        shift(logarithm(u) - logarithm(T), 1) + 2048,
        over(2 * p->centre - T, T),
        shift(max(2048 - from(p, T), 0), 1),
        shift(max(2048 + from(p, 0), 0), 1),
        over(p->centre - p->base, p->contrast),
        shift(from(p, n[0]), 1),
        shift(from(p, n[1]), 1),
        pairs(p, 0, 2, 4, 6),
        pairs(p, 1, 2, 5, 8),
        size(p, shift(g->column_error[x - 1] + g->column_error[x + 1], 1)),
        g->column[x].bias,
        g->row[y].bias,
        1024 * p->flat,
        g->column[x].spread,
        g->row[y].spread,
        size(p, shift(g->recent_error, 6)),
        pairs(p, 1, 5, 3, 9),
        pairs(p, 0, 4, 2, 6),
        pairs(p, 1, 3, 5, 9),
        shift(from(p, n[3]), 1),
        over(p->linear - p->local, u),
        1024 * ((n[0] == T) - (n[0] == 0)),
        1024 * ((n[1] == T) - (n[1] == 0)),
        1024 * mod(x, 2) - 512,
        1024 * mod(y, 2) - 512,
        1024 * (mod(x, 8) == 0),
        1024 * (mod(y, 8) == 0),
        over(p->p[0] - p->p[last / 2], u),
        over(p->p[0] - p->p[last], u),
    };
    for (Int i = 0; i < g->design->hints; i++)
        input[i] = hints[i];
}

void find_features(Grey *g, GreyPixel *p, Int *input)
{
    const Design *d = g->design;
    Int *extra = input + d->window + d->errors + d->hints, sum = 0;
    for (Int i = 0; i < 48; i++) {
        p->n[i] = plane_at(g, g->V, p->y, p->x + dx[i], p->y - dy[i]);
        p->e[i] = plane_at(g, g->E, p->y, p->x + dx[i], p->y - dy[i]);
    }
    find_shape(p);
    for (Int i = 0; i < 8; i++)
        sum += (i < 2 ? 4 : i < 4 ? 2 : 1) * magnitude(p->e[i]);
    p->u = shift(p->contrast + sum, 4) + 4;
    sum = 0;
    for (Int f = 0; f < d->fits; f++) {
        make_ready(&g->fit[f], p->x, p->y, false);
        sum += p->p[f] = times(predict(&g->fit[f], p->shape), p->contrast);
    }
    p->linear = p->local = p->base + sum / d->fits;
    if (d->row_fit.taps) {
        static const Int chosen[8] = {0, 0, 1, 2, 3, 4, 5, 13};
        for (Int i = 0; i < 8; i++) {
            p->along[i] = over(shift(p->n[chosen[i]] - p->local, 1), p->u);
            p->along[8 + i] = over(p->e[i], p->u);
        }
        make_ready(&g->row_fit, p->x, p->y, true);
        p->linear += times(predict(&g->row_fit, p->along), p->u);
    }
    for (Int i = 0; i < 24; i++)
        extra[i] = 0;
    p->twin = p->n[1];
    if (g->bias)
        see_pattern(g, p, extra);
    if (g->mate && !p->copied)
        see_mate(g, p, extra);
    make_ready(&g->side_fit, p->x, p->y, false);
    p->centre = p->linear + times(predict(&g->side_fit, p->side), p->contrast);
    extra[0] = over(p->centre - p->linear, p->u);
    for (Int i = 0; i < d->window; i++)
        input[i] = shift(p->shape[i], 1);
    for (Int i = 0; i < d->errors; i++)
        input[d->window + i] = shift(over(p->e[i], p->u), 1);
    find_hints(g, p, input + d->window + d->errors);
}

static void follow(Trend *trend, Int r, Int bits_of_memory)
{
    trend->bias += rounded(r - trend->bias, bits_of_memory);
    trend->spread += shift(magnitude(r) - 1024 - trend->spread, bits_of_memory);
}

static void note_contexts(Grey *g, const GreyPixel *p, Int v)
{
    if (16 * v != p->n[0])
        g->other = p->n[0] / 16;
    g->uses[v]++;
    if (g->uses[v] <= g->uses[g->rare] || p->x - g->rare_x > 64 || p->y != g->rare_y) {
        g->rare = v;
        g->rare_x = p->x;
        g->rare_y = p->y;
    }
}

void note_level(Grey *g, const GreyPixel *p, Int v)
{
    const Int x = p->x, y = p->y, error = 16 * v - p->mixture.mean;
    g->V[y * g->W + x] = 16 * v;
    g->E[y * g->W + x] = error;
    g->column_error[x] =
        shift(7 * (g->column_error[x - 1] + g->column_error[x + 1]) + 2 * magnitude(error), 4);
    g->recent_error += magnitude(error) - shift(g->recent_error, 6);
    if (g->refined)
        note_contexts(g, p, v);
    if ((v == 0 && p->linear <= 0) || (v == g->top && p->linear >= 16 * g->top))
        return;
    follow(&g->column[x], over(16 * v - p->linear, p->u), 5);
    follow(&g->row[y], over(16 * v - p->linear, p->u), 4);
    for (Int f = 0; f < g->design->fits; f++)
        add(&g->fit[f], p->shape, over(16 * v - p->base, p->contrast));
    if (g->design->row_fit.taps)
        add(&g->row_fit, p->along, over(16 * v - p->local, p->u));
    add(&g->side_fit, p->side, over(16 * v - p->linear, p->contrast));
}
