/* Figures from samples, with 95% intervals by the bootstrap over fingers. */
#include "tools/study/quantity.h"

#include "tools/match/curve.h"

#include <math.h>
#include <stdlib.h>

enum {
    RESAMPLES = 2000
};

quantity mean_of(const measurement *found, sample_field field)
{
    return (quantity){0, 1, {{found->samples, found->count, field, 1}}};
}

quantity quantity_add(quantity a, double weight, quantity b)
{
    a.constant += weight * b.constant;
    for (int i = 0; i < b.count; i++) {
        b.terms[i].weight *= weight;
        a.terms[a.count++] = b.terms[i];
    }
    return a;
}

typedef struct {
    double bits[MAX_TERMS], pixels[MAX_TERMS];
} totals;

static totals totals_of(const quantity *sum, size_t finger)
{
    totals own = {0};
    for (int i = 0; i < sum->count; i++) {
        const struct quantity_term *term = sum->terms + i;
        for (size_t at = 0; at < term->count; at++)
            if (term->samples[at].finger == finger) {
                own.bits[i] += term->samples[at].sums[term->field];
                own.pixels[i] += term->samples[at].pixels;
            }
    }
    return own;
}

static void add_totals(totals *all, const totals *part)
{
    for (int i = 0; i < MAX_TERMS; i++) {
        all->bits[i] += part->bits[i];
        all->pixels[i] += part->pixels[i];
    }
}

static double evaluate(const quantity *sum, const totals *all)
{
    double value = sum->constant;
    for (int i = 0; i < sum->count; i++)
        value += all->pixels[i] > 0 ? sum->terms[i].weight * all->bits[i] / all->pixels[i] : NAN;
    return value;
}

double quantity_of_finger(quantity sum, size_t finger)
{
    totals own = totals_of(&sum, finger);
    return evaluate(&sum, &own);
}

static interval resample(const quantity *sum, const totals *fingers, size_t count, uint64_t seed)
{
    double values[RESAMPLES];
    rdz_random random = {seed};
    totals all = {0};
    for (size_t i = 0; i < count; i++)
        add_totals(&all, fingers + i);
    for (int kept = 0; kept < RESAMPLES; kept += !isnan(values[kept])) {
        totals drawn = {0};
        for (size_t i = 0; i < count; i++)
            add_totals(&drawn, fingers + rdz_random_below(&random, (uint32_t)count));
        values[kept] = evaluate(sum, &drawn);
    }
    sort_scores(values, RESAMPLES);
    return (interval){evaluate(sum, &all), values[RESAMPLES / 40],
                      values[RESAMPLES - 1 - RESAMPLES / 40], all.pixels[0]};
}

interval quantity_interval(quantity sum, uint64_t seed)
{
    size_t end = 0, count = 0, present[MAX_TERMS] = {0};
    for (const struct quantity_term *term = sum.terms; term < sum.terms + sum.count; term++)
        for (size_t at = 0; at < term->count; at++)
            end = term->samples[at].finger < end ? end : term->samples[at].finger + 1;
    totals *fingers = calloc(end + 1, sizeof *fingers);
    for (size_t finger = 0; fingers && finger < end; finger++) {
        bool seen = false;
        fingers[count] = totals_of(&sum, finger);
        for (int i = 0; i < sum.count; i++) {
            present[i] += fingers[count].pixels[i] > 0;
            seen |= fingers[count].pixels[i] > 0;
        }
        count += seen;
    }
    bool enough = fingers;
    for (int i = 0; i < sum.count; i++)
        enough = enough && present[i] > 1;
    interval range = enough ? resample(&sum, fingers, count, seed) : (interval){NAN, NAN, NAN, 0};
    free(fingers);
    return range;
}

interval interval_scale(interval range, double factor)
{
    return (interval){range.value * factor, range.low * factor, range.high * factor, range.pixels};
}
