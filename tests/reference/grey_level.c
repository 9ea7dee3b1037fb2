/* GREY PAGES: Curves, The mixture, The rank, and the deltas of Learning. */
#include "grey.h"

static Int D[513], both_halves[1025], *const S = both_halves + 512, L[512];

void make_curves(void)
{
    for (Int i = 0, sum = 0; i <= 512; i++) {
        D[i] = i ? shift(D[i - 1] * 1040706261, 30) : power(30);
        S[-i] = D[i] * power(30) / (power(30) + D[i]);
        S[i] = power(30) - S[-i];
        if (i < 512)
            L[i] = shift(sum, 10);
        sum += power(21) / (1025 + 2 * i);
    }
}

static Int decay(Int a)
{
    return D[min(shift(a, 5), 512)];
}

Int logarithm(Int a)
{
    Int e = length(a) - 1;
    require(e >= 0, "the logarithm of 0");
    return 710 * e + L[shift(512 * a, e) - 512];
}

static Int logistic(Int z)
{
    Int i = shift(z, 11);
    return S[i] + shift((S[i + 1] - S[i]) * mod(z, 2048), 11);
}

void mix(const Grey *g, GreyPixel *p)
{
    const Int K = g->design->K, F = g->design->F;
    Int greatest = p->o[0], odds[5], sum = 0, mean = 0;
    for (Int k = 0; k < K; k++)
        greatest = max(greatest, p->o[k]);
    for (Int k = 0; k < K; k++)
        sum += odds[k] = shift(decay(greatest - p->o[k]), 15);
    p->share[0] = power(15);
    for (Int k = 1; k < K; k++)
        p->share[0] -= p->share[k] = shift(odds[k] * (power(30) / sum), 15);
    for (Int k = 0; k < K; k++) {
        p->narrow[k] = decay(limit(p->o[K + k], 5120) + 5120);
        p->slope[k] = shift(p->narrow[k] * (power(27) / p->u), 21);
        p->middle[k] = k < F ? 16 * p->centre + shift(p->o[2 * K + k] * p->u, 6)
                             : 16 * (k == F ? p->twin : p->n[0]);
        mean += p->share[k] * p->middle[k];
    }
    p->mean = clamp(shift(mean, 19), 0, 16 * g->top);
}

static Int edge(const GreyPixel *p, Int k, Int v)
{
    return limit(shift((256 * v - 128 - p->middle[k]) * p->slope[k], 16), power(20) - 1);
}

static Int below(const Grey *g, const GreyPixel *p, Int v)
{
    Int sum = 0;
    for (Int k = 0; k < g->design->K; k++)
        sum += p->share[k] * logistic(edge(p, k, v));
    return shift(sum, 15);
}

static Int start(const Grey *g, const GreyPixel *p, Int range, Int i)
{
    if (i == 0 || i == g->top + 1)
        return i ? range : 0;
    return shift((range - g->top - 1) * below(g, p, i), 30) + i;
}

static Int decode_in_one_step(Code *code, const Grey *g, const GreyPixel *p)
{
    Int v = 0, range = code->range;
    for (Int step = power(15); step > 0; step /= 2)
        if (v + step <= g->top && start(g, p, range, v + step) <= code->value)
            v += step;
    code->value -= start(g, p, range, v);
    code->range = start(g, p, range, v + 1) - start(g, p, range, v);
    widen(code);
    return v;
}

static Int chance(Int t)
{
    return max(shift(logistic(64 * limit(t, 12288)), 14), 1);
}

static Int mass(const Grey *g, const GreyPixel *p, Int i)
{
    return i + (i == 0 ? 0 : i == g->top + 1 ? power(30) : below(g, p, i));
}

static Int refined(Code *code, Grey *g, const Int *home, Int t, Int i, Int depth)
{
    const Int C = g->design->C;
    Int slot[12], in[13], *blend = g->blend[depth], sum = 0;
    for (Int c = 0; c < C; c++) {
        slot[c] = mod(home[c] + i, power(g->design->slot_bits));
        in[c] = g->offset[slot[c]];
    }
    in[C] = t / 4;
    for (Int c = 0; c <= C; c++)
        sum += blend[c] * in[c];
    Int q = chance(t + shift(sum, 16)), b = bit(code, q);
    for (Int c = 0; c <= C; c++)
        blend[c] = limit(blend[c] + rounded((65536 * b - q) * in[c], 17), power(18));
    for (Int c = 0; c < C; c++) {
        Int s = slot[c];
        q = shift(S[limit(rounded(t + g->offset[s], 5), 512)], 15);
        Int a = g->evidence[s] + rounded(q * (32768 - q), 22);
        g->offset[s] = limit(g->offset[s] + (32768 * b - q) * 8 / (a + 200), 12288);
        g->evidence[s] = min(a, 12000);
    }
    return b;
}

Int decode_level(Code *code, Grey *g, const GreyPixel *p)
{
    if (!g->refining)
        return decode_in_one_step(code, g, p);
    const Int P = 65599, m0 = p->n[0] / 16, m1 = p->n[1] / 16, m4 = p->n[4] / 16;
    const Int context[12] = {p->flat * (m1 + 1),
                             g->rare,
                             m0,
                             m1,
                             g->other,
                             p->y,
                             P * m0 + m4,
                             P * m0 + m1,
                             P * m0 + g->rare,
                             shift(p->mean, 4),
                             P * shift(logarithm(p->u), 9) + g->rare,
                             p->x};
    Int home[12], v = 0, end = g->top + 1;
    for (Int c = 0; c < 12; c++) {
        uint32_t h = (uint32_t)(12 * context[c] + c + 1) * 0x9E3779B1U;
        home[c] = (h ^ (h >> 15)) * 0x9E3779B1U >> (32 - g->design->slot_bits);
    }
    for (Int depth = 0; end - v > 1; depth++) {
        Int i = (v + end) / 2, split = mass(g, p, i);
        Int t = logarithm(mass(g, p, end) - split) - logarithm(split - mass(g, p, v));
        if (magnitude(t) > 6144 ? bit(code, chance(t)) : refined(code, g, home, t, i, depth))
            v = i;
        else
            end = i;
    }
    return v;
}

static Int pull(const GreyPixel *p, Int j, Int d)
{
    return limit(rounded(d, 20) + shift(p->o[j] - limit(p->o[j], 5120), 3), 16383);
}

void find_deltas(const Grey *g, const GreyPixel *p, Int v, Int *delta)
{
    const Int K = g->design->K;
    Int part[5], by_scale[5], by_mean[5], sum = 0;
    for (Int k = 0; k < K; k++) {
        Int lo = edge(p, k, v), hi = edge(p, k, v + 1);
        Int a = v > 0 ? logistic(lo) : 0, b = v < g->top ? power(30) - logistic(hi) : 0;
        sum += part[k] = p->share[k] * (power(30) - a - b + 1);
        Int t = shift(square(shift(square(65536 - min(shift(p->slope[k], 11), 65536)), 16)), 16);
        by_scale[k] = shift(hi * b - lo * a, 30) + t * (v > 0 && v < g->top);
        by_mean[k] = shift((b - a) * p->narrow[k], 36);
    }
    for (Int k = 0; k < K; k++) {
        Int r = rounded(part[k] * (power(62) / sum), 47);
        delta[k] = pull(p, k, 65536 * (p->share[k] - r));
        delta[K + k] = pull(p, K + k, r * by_scale[k]);
        if (k < g->design->F)
            delta[2 * K + k] = pull(p, 2 * K + k, r * by_mean[k]);
    }
}
