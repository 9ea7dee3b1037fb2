/* WSQ COEFFICIENTS: A coefficient, with its regressors and magnitudes from The planes. */
#include "mixture.h"
#include "wsq_model.h"

typedef struct {
    const Subband *subband;
    Int x, y;
    Int u, t, base, ratio[MAX_REGRESSORS], near[MAX_REGRESSORS];
} Coefficient;

/* A plane, at a place that counts from the coefficient. */
static Int by(const Coefficient *p, Plane plane, Int i, Int j)
{
    return at(plane, p->x + i, p->y + j);
}

static Int size_by(const Coefficient *p, Plane plane, Int i, Int j)
{
    return magnitude(by(p, plane, i, j));
}

static Int steps(const Subband *s, Int a, Int n)
{
    return shift(a * (power(30) / s->step), n);
}

static Int activity_of(const Coefficient *p)
{
    const Subband *s = p->subband;
    if (s->k == 0)
        return steps(s, size_by(p, s->E, -1, 0) + size_by(p, s->E, 0, -1), 17) + 4096;
    Int near = size_by(p, s->V, -1, 0) + size_by(p, s->V, 0, -1);
    Int far = size_by(p, s->V, -1, -1) + size_by(p, s->V, 1, -1) + size_by(p, s->V, -2, 0) +
              size_by(p, s->V, 0, -2);
    Int others = 2 * (by(p, s->L, 0, 0) + by(p, s->U, 0, 0) + by(p, s->Y, 0, 0)) +
                 by(p, s->L, 1, 0) + by(p, s->L, 0, 1) + by(p, s->U, 1, 0) + by(p, s->U, 0, 1);
    Int sum = 20 * near + 10 * far + (4 - 2 * (s->region.d == 2)) * others +
              6 * size_by(p, s->view[0], 0, 0);
    return steps(s, sum, 23);
}

static Int decode_quiet(Code *code, WsqModel *model, const Coefficient *p, Int activity)
{
    const Subband *s = p->subband;
    Flag *ENDS = model->ENDS[s->region.d == 2][length(max(square(activity), 1)) - 1];
    Int q = 0;
    while (q < 8 && !flag(code, &ENDS[q]))
        q++;
    if (q == 8)
        q += magnitude(signed_number(code, 0));
    q = min(q, model->A);
    if (q > 0 && bits(code, 1))
        q = -q;
    set(s->V, p->x, p->y, value(model->frame, s->k, q));
    set(s->E, p->x, p->y, value(model->frame, s->k, q));
    return q;
}

/* Regressor n times its gain. */
static Int amplified(const Coefficient *p, Int n)
{
    static const Vector neighbours[6] = {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}, {-2, 0}, {0, -2}};
    static const Int view_gains[VIEWS] = {2, 2, 4, 2, 4, 2, 2, 1, 8, 8};
    const Subband *s = p->subband;
    if (n >= 6)
        return by(p, s->view[n - 6], 0, 0) * view_gains[n - 6];
    const Int i = neighbours[n].x, j = neighbours[n].y;
    Int regressor = by(p, s->V, i, j);
    if (regressor != 0)
        regressor -= p->base;
    return regressor * (mod(i * s->region.c + j * s->region.r, 2) == 1 ? -2 : 2);
}

static void measure(Coefficient *p, Int activity, Int G)
{
    const Subband *s = p->subband;
    p->u = shift(activity, 6) + 4;
    p->t = shift(p->u * s->step, 8) + 1;
    if (s->k == 0) {
        p->base = by(p, s->V, -1, 0) + by(p, s->V, 0, -1);
        if (p->x > 0 && p->y > 0)
            p->base = shift(p->base, 1);
    }
    for (Int i = 0; i < G; i++) {
        p->ratio[i] = over(shift(amplified(p, i), 1), p->t);
        p->near[i] =
            shift(3 * at(s->R, p->x - 1, i) + 2 * at(s->R, p->x, i) + 3 * at(s->R, p->x + 1, i), 3);
    }
}

static void put_magnitudes(const Coefficient *p, Int M, Int *input)
{
    const Plane E = p->subband->E, Y = p->subband->Y, L = p->subband->L, U = p->subband->U;
    const Int magnitudes[16] = {
        by(p, E, -1, 0),  by(p, E, 0, -1), by(p, E, 1, -1), by(p, Y, 0, 0),
        by(p, L, 0, 0),   by(p, U, 0, 0),  by(p, L, 1, 0),  by(p, U, 0, 1),
        by(p, E, -1, -1), by(p, E, -2, 0), by(p, L, -1, 0), by(p, U, 0, -1),
        by(p, L, 0, 1),   by(p, U, 1, 0),  by(p, L, 0, -1), by(p, U, -1, 0)};
    for (Int i = 0; i < M; i++)
        input[i] = shift(magnitude(over(magnitudes[i], p->t)), 1) - 256;
}

static void put_scalars(const WsqModel *model, const Coefficient *p, Int *input)
{
    const Subband *s = p->subband;
    const Int k = s->k, d = s->region.d, c = s->region.c, r = s->region.r;
    const Int a = (2 * c + 1) * power(5 - d), b = (2 * r + 1) * power(5 - d);
    const Int scalars[16] = {
        logarithm(p->u) - 2840,
        1024 * (p->x == 0 || p->y == 0),
        1024,
        1024 * (d == 2),
        1024 * (k == 0),
        (logarithm(a * a + b * b) - 6144) / 2,
        (a * a - b * b) * 1024 / (a * a + b * b),
        logarithm(s->step) - 8192,
        logarithm(s->step) - logarithm(step_of(model->frame, 0)),
        1024 * (k < 4),
        1024 * (c == 0),
        1024 * (r == 0),
        1024 * band(c),
        1024 * band(r),
        1024 * mod(c, 2),
        1024 * mod(r, 2),
    };
    for (Int i = 0; i < model->design->C; i++)
        input[i] = scalars[i];
}

static void find_inputs(const WsqModel *model, const Coefficient *p, Int *input)
{
    const WsqDesign *d = model->design;
    for (Int i = 0; i < d->G; i++) {
        input[i] = limit(2 * p->near[i], 8192);
        input[d->G + i] = shift(magnitude(p->ratio[i]), 1) - 256;
    }
    input += 2 * d->G;
    put_magnitudes(p, d->M, input);
    input += d->M;
    put_scalars(model, p, input);
    input += d->C;
    for (Int f = 0; d->has_cells && f < FEATURES; f++)
        input[f] = at_cell(model->feature[f], p->subband->region, p->x, p->y);
}

static Int half(Int K, Int j)
{
    if (K == 1)
        return 2;
    return j == 0 ? 3 : 1;
}

static void note(const WsqModel *model, const Coefficient *p, Int prediction, Int q)
{
    const Subband *s = p->subband;
    Int error = value(model->frame, s->k, q) - p->base - times(prediction, p->t);
    set(s->V, p->x, p->y, value(model->frame, s->k, q));
    set(s->E, p->x, p->y, limit(error, 32767));
    Int e = limit(over(error, p->t), 4096);
    for (Int i = 0; i < model->design->G; i++)
        set(s->R, p->x, i, p->near[i] + rounded(shift(e * p->ratio[i], 10) - p->near[i], 3));
}

static void teach(WsqModel *model, const Coefficient *p, const Mixture *mixture, Int v)
{
    const Int G = model->design->G, K = model->design->K;
    Int delta[6], of_output[MAX_UNITS] = {0}, sum = 0;
    find_deltas(mixture, v, delta);
    for (Int j = 0; j < K; j++)
        sum += delta[2 * K + j] * half(K, j);
    for (Int i = 0; i < G; i++)
        of_output[i] = limit(rounded(shift(sum, 1) * p->ratio[i], 11), 16383);
    for (Int j = 0; j < 2 * K; j++)
        of_output[G + j] = delta[j];
    learn(&model->network, of_output);
}

static Int decode_modelled(Code *code, WsqModel *model, const Coefficient *p)
{
    const Int G = model->design->G, K = model->design->K, A = model->A;
    Int input[MAX_UNITS], o[6], sum = 0;
    find_inputs(model, p, input);
    const Int *out = run_network(&model->network, input);
    for (Int i = 0; i < G; i++)
        sum += out[i] * p->ratio[i];
    Int prediction = limit(shift(wrap32(sum), 11), 8192);
    for (Int j = 0; j < 2 * K; j++)
        o[j] = out[G + j];
    for (Int j = 0; j < K; j++)
        o[2 * K + j] = shift(prediction * half(K, j), 1);
    Int centre = 16 * A + steps(p->subband, p->base, 22);
    Mixture mixture = {.K = K, .F = K, .top = 2 * A, .u = p->u, .centre = centre, .o = o};
    mix(&mixture);
    Int v = decode_in_one_step(code, &mixture);
    note(model, p, prediction, v - A);
    teach(model, p, &mixture, v);
    return v - A;
}

Int decode_coefficient(Code *code, WsqModel *model, const Subband *subband, Int x, Int y)
{
    Coefficient p = {.subband = subband, .x = x, .y = y};
    Int activity = activity_of(&p);
    if (activity < model->design->quiet_limit[subband->region.d == 2])
        return decode_quiet(code, model, &p, activity);
    measure(&p, activity, model->design->G);
    return decode_modelled(code, model, &p);
}
