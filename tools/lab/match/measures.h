/* What ridgez-lab match can measure on a gallery. */
#ifndef MATCH_MEASURES_H
#define MATCH_MEASURES_H

#include "tools/lab/match/gallery.h"

enum {
    MAX_FIGURES = 12
};

typedef struct {
    const char *key, *label;
    bool is_count; /* otherwise a percentage */
    double value;
} figure;

typedef struct {
    size_t count;
    figure at[MAX_FIGURES];
} figures;

/* Adds to zeroed figures. Those that align two prints take Y from `y`, which may be `x`. */
typedef bool measure(const gallery *x, const gallery *y, figures *found);

measure measure_errors, measure_pairs, measure_poses, measure_shortlist;

#endif
