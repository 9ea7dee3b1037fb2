/* Measures how well alignment tells fingers apart, for ridgez-lab match.
 *
 *     gallery.c   loads a folder of prints, and makes them ready to align
 *     trials.c    scores the pairs of a protocol, which gives an error curve (curve.h)
 *     measures.c  makes the figures that the command prints */
#ifndef MATCH_H
#define MATCH_H

#include "lib/align/align.h"
#include "tools/common/collection.h"
#include "tools/lab/match/curve.h"

/* ---- gallery.c */

typedef struct {
    const print_entry *entry;
    size_t impression; /* its place among those of its finger, from 0 */
    ridgez_print *print;
} gallery_print;

typedef struct {
    const char *folder;
    int threads; /* for all work on it; 0 for one a core */
    collection files;
    gallery_print *prints;
    size_t count;
} gallery;

/* Takes the prints whose finger's name matches the glob pattern. Free it even after a failure. */
bool gallery_load(gallery *set, char *folder, const char *fingers, const image_settings *settings,
                  int threads);
void gallery_free(gallery *set);

/* ---- trials.c */

typedef enum {
    /* Every pair of one finger, and every pair of two fingers among the first three impressions. */
    TRIALS_ALL,
    TRIALS_FIRST_WITH_MATES /* the first impression of a finger as X, each other as Y */
} trial_protocol;

/* X comes from one gallery and Y from the other, by the fingers that they share. If they are the
 * same, each pair is tried one way only. The curve comes sorted; free it even after a failure. */
bool trials_run(const gallery *x, const gallery *y, trial_protocol protocol, error_curve *curve);
void trials_free(error_curve *curve);

/* ---- measures.c */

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
