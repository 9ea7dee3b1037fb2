/* THE LEARNER */
#include "adaptive.h"

struct Learner {
    Int count, factor;
    Int z[MOST_LEARNED], mean[MOST_LEARNED], V[6][16][MOST_LEARNED];
    Vector *T; /* from block -2 on */
};

Learner *new_learner(const Scene *s)
{
    Learner *l = allocate(1, sizeof *l);
    l->T = allocate(s->page.width / 8 + 5, sizeof *l->T);
    return l;
}

void end_forecast(Learner *l, const Scene *s, Forecast *forecast)
{
    l->count = 0;
    for (Int layer = 0; layer < (s->model.deep ? s->model.layers : 1); layer++)
        for (Int k = 0; k < s->layers[layer].count; k++) {
            Int i = l->count++;
            l->z[i] = s->layers[layer].value[k] - shift(l->mean[i], 8);
            l->mean[i] += l->z[i];
        }
    for (Int node = 1; s->model.banks > 1 && node <= s->model.nodes; node++) {
        Int t = forecast->logit[node];
        forecast->logit[node] = clamp16(t + shift(t * shift(l->factor, 16), 14));
    }
}

Choice choose_sets(const Scene *s, Int f, Int c, Int t)
{
    Choice choice = {.c = c};
    Int y = s->y, *set = choice.set;
    *set++ = 4 * Q(s, f, c - 1, 1) + 2 * Q(s, f, c, 1) + Q(s, f, c + 1, 1);
    *set++ = 8 * Q(s, f, c, 2) + 4 * Q(s, f, c + 2, 1) + 2 * P(s, c - 2, y) + P(s, c - 1, y);
    if (s->model.channel)
        *set++ = 4 * (B(s, c - 1, y) ^ P(s, c - 1, y)) + 2 * (B(s, c, y - 1) ^ Q(s, f, c, 1)) +
                 B(s, c, y);
    *set++ = mod(shift(c, 6), 16);
    *set = (t >= -4096) + (t >= 0) + (t >= 4096);
    for (Int d = -1; s->model.deep && d <= 1; d++) {
        Int weight = 2 - magnitude(d);
        choice.g.x +=
            weight * (pixel_at(s->warped, c + 1, y + d) - pixel_at(s->warped, c - 1, y + d));
        choice.g.y +=
            weight * (pixel_at(s->warped, c + d, y + 1) - pixel_at(s->warped, c + d, y - 1));
    }
    return choice;
}

Int learned(const Learner *l, const Scene *s, Choice choice)
{
    Int sum = 0, tracked = 0;
    for (Int i = 0; i < l->count; i++) {
        Int weight = 0;
        for (Int bank = 0; bank < s->model.banks; bank++)
            weight = clamp16(weight + l->V[bank][choice.set[bank]][i]);
        sum += weight * l->z[i];
    }
    for (Int b = choice.c / 8 - 2; b <= choice.c / 8 + 2; b++)
        tracked += l->T[b + 2].x * choice.g.x + l->T[b + 2].y * choice.g.y;
    return clamp16(shift(wrap32(sum), 11) + shift(tracked, 20));
}

void learn_from_pixel(Learner *l, const Scene *s, Choice choice, Int e)
{
    const Model *m = &s->model;
    Int N = 0;
    for (Int layer = 0; layer < (m->deep ? m->layers : 1); layer++)
        N += (m->layer[layer].units + 31) / 32 * 32;
    Int rate = N <= 128 ? 60 : N <= 256 ? 36 : 24;
    Int g = rounded(e * (rate / m->banks), 8);
    for (Int bank = 0; bank < m->banks; bank++)
        for (Int i = 0; i < l->count; i++) {
            Int *weight = &l->V[bank][choice.set[bank]][i];
            *weight = clamp16(*weight + rounded(g * l->z[i], 10));
        }
    l->T[choice.c / 8 + 2].x += shift(e * choice.g.x, 8);
    l->T[choice.c / 8 + 2].y += shift(e * choice.g.y, 8);
}

void learn_from_step(Learner *l, Int sum)
{
    l->factor = clamp(l->factor + shift(sum, 6), -power(30), power(30));
}

void learn_from_row(Learner *l, const Scene *s)
{
    for (Int b = 0; b < s->page.width / 8 + 5; b++)
        l->T[b] = (Vector){l->T[b].x - shift(l->T[b].x, 5), l->T[b].y - shift(l->T[b].y, 5)};
}
