/* GREY PAGES: The mixture, The rank without refining, and the deltas of Learning. */
#include "mixture.h"

void mix(Mixture *m)
{
    const Int K = m->K, F = m->F;
    Int greatest = m->o[0], odds[5], sum = 0, mean = 0;
    for (Int k = 0; k < K; k++)
        greatest = max(greatest, m->o[k]);
    for (Int k = 0; k < K; k++)
        sum += odds[k] = shift(decay(greatest - m->o[k]), 15);
    m->share[0] = power(15);
    for (Int k = 1; k < K; k++)
        m->share[0] -= m->share[k] = shift(odds[k] * (power(30) / sum), 15);
    for (Int k = 0; k < K; k++) {
        m->inv_scale[k] = decay(limit(m->o[K + k], 5120) + 5120);
        m->slope[k] = shift(m->inv_scale[k] * (power(27) / m->u), 21);
        m->location[k] = k < F ? 16 * m->centre + shift(m->o[2 * K + k] * m->u, 6)
                               : 16 * (k == F ? m->anchor : m->left);
        mean += m->share[k] * m->location[k];
    }
    m->mean = clamp(shift(mean, 19), 0, 16 * m->top);
}

static Int edge(const Mixture *m, Int k, Int v)
{
    return limit(shift((256 * v - 128 - m->location[k]) * m->slope[k], 16), power(20) - 1);
}

Int below(const Mixture *m, Int v)
{
    Int sum = 0;
    for (Int k = 0; k < m->K; k++)
        sum += m->share[k] * logistic(edge(m, k, v));
    return shift(sum, 15);
}

static Int start(const Mixture *m, Int range, Int i)
{
    if (i == 0 || i == m->top + 1)
        return i ? range : 0;
    return shift((range - m->top - 1) * below(m, i), 30) + i;
}

Int decode_in_one_step(Code *code, const Mixture *m)
{
    Int v = 0, range = code->range;
    for (Int step = power(length(m->top)); step > 0; step /= 2)
        if (v + step <= m->top && start(m, range, v + step) <= code->value)
            v += step;
    code->value -= start(m, range, v);
    code->range = start(m, range, v + 1) - start(m, range, v);
    widen(code);
    return v;
}

static Int pull(const Mixture *m, Int j, Int d)
{
    return limit(rounded(d, 20) + shift(m->o[j] - limit(m->o[j], 5120), 3), 16383);
}

void find_deltas(const Mixture *m, Int v, Int *delta)
{
    const Int K = m->K;
    Int part[5], by_scale[5], by_mean[5], sum = 0;
    for (Int k = 0; k < K; k++) {
        Int lo = edge(m, k, v), hi = edge(m, k, v + 1);
        Int a = v > 0 ? logistic(lo) : 0, b = v < m->top ? power(30) - logistic(hi) : 0;
        sum += part[k] = m->share[k] * (power(30) - a - b + 1);
        Int t = shift(square(shift(square(65536 - min(shift(m->slope[k], 11), 65536)), 16)), 16);
        by_scale[k] = shift(hi * b - lo * a, 30) + t * (v > 0 && v < m->top);
        by_mean[k] = shift((b - a) * m->inv_scale[k], 36);
    }
    for (Int k = 0; k < K; k++) {
        Int r = rounded(part[k] * (power(62) / sum), 47);
        delta[k] = pull(m, k, 65536 * (m->share[k] - r));
        delta[K + k] = pull(m, K + k, r * by_scale[k]);
        if (k < m->F)
            delta[2 * K + k] = pull(m, 2 * K + k, r * by_mean[k]);
    }
}
