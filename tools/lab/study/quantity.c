/* Figures from samples, with 95% intervals over fingers. */
#include "tools/lab/study/quantity.h"

#include <ridgez.h>

#include <math.h>
#include <stdlib.h>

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

static void add_totals(totals *all, const totals *part, double sign)
{
    for (int i = 0; i < MAX_TERMS; i++) {
        all->bits[i] += sign * part->bits[i];
        all->pixels[i] += sign * part->pixels[i];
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

/* `without` has room for a value for each finger. */
static reading jackknife(const quantity *sum, const totals *fingers, size_t count, double *without)
{
    totals all = {0};
    bool non_negative = true;
    for (size_t i = 0; i < count; i++) {
        add_totals(&all, fingers + i, 1);
        non_negative &= evaluate(sum, fingers + i) >= 0;
    }
    for (size_t i = 0; i < count; i++) {
        totals rest = all;
        add_totals(&rest, fingers + i, -1);
        without[i] = evaluate(sum, &rest);
    }
    ridgez_interval range;
    ridgez_interval_by_jackknife(evaluate(sum, &all), without, count, non_negative, &range);
    return (reading){range.value, range.low, range.high, all.pixels[0]};
}

reading quantity_read(quantity sum)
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
    double *without = calloc(count + 1, sizeof *without);
    bool enough = fingers && without;
    for (int i = 0; i < sum.count; i++)
        enough = enough && present[i] > 1;
    reading range = enough ? jackknife(&sum, fingers, count, without) : (reading){NAN, NAN, NAN, 0};
    free(without);
    free(fingers);
    return range;
}

reading reading_scale(reading range, double factor)
{
    return (reading){range.value * factor, range.low * factor, range.high * factor, range.pixels};
}
