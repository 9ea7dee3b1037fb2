/* GREY PAGES: The rank. */
#include "grey.h"

static Int chance(Int t)
{
    return max(shift(logistic(64 * limit(t, 12288)), 14), 1);
}

static Int mass(const Grey *g, const GreyPixel *p, Int i)
{
    return i + (i == 0 ? 0 : i == g->top + 1 ? power(30) : below(&p->mixture, i));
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
        q = shift(logistic_entry(limit(rounded(t + g->offset[s], 5), 512)), 15);
        Int a = g->evidence[s] + rounded(q * (32768 - q), 22);
        g->offset[s] = limit(g->offset[s] + (32768 * b - q) * 8 / (a + 200), 12288);
        g->evidence[s] = min(a, g->design->most_evidence);
    }
    return b;
}

static Int decode_group(Code *code, const Grey *g, const GreyPixel *p)
{
    Mixture m = p->mixture;
    m.top = shift(m.top, g->refined);
    if (m.top == 0)
        return 0;
    for (Int k = 0; k < m.K; k++) {
        m.location[k] = shift(m.location[k] + 128, g->refined) - 128;
        m.slope[k] *= power(g->refined);
    }
    return decode_in_one_step(code, &m);
}

Int decode_level(Code *code, Grey *g, const GreyPixel *p)
{
    if (g->refined == 0)
        return decode_in_one_step(code, &p->mixture);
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
                             shift(p->mixture.mean, 4),
                             P * shift(logarithm(p->u), 9) + g->rare,
                             p->x};
    Int home[12], v = decode_group(code, g, p) * power(g->refined);
    Int end = min(v + power(g->refined), g->top + 1);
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
