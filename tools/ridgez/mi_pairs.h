/* The pairs that `ridgez mi` measures, and their prints.
 *
 *     pair_list.c  reads a list of pairs of paths, a pair to a line
 *     mi_pairs.c   plans the pairs, and shares their prints among the threads */
#ifndef TOOLS_RIDGEZ_MI_PAIRS_H
#define TOOLS_RIDGEZ_MI_PAIRS_H

#include "tools/common/collection.h"
#include "tools/common/input.h"
#include "tools/common/scale.h"
#include "tools/ridgez/measured.h"
#include "tools/ridgez/region.h"
#include "tools/ridgez/shared_page.h"

#include <pthread.h>

/* ---- pair_list.c */

/* Gives the paths as X, Y, X, Y and so on. The file is CSV or separated by blanks, and may have
 * other columns. A header may name the columns x and y; without one, X comes first. Titles, and
 * lines that begin with #, are skipped. */
bool pair_list_read(const char *file, path_list *list);

/* ---- mi_pairs.c. A print is loaded and analysed for its first pair, and freed after its last.
 * Pairs come in the order of their fingers, so only a few fingers are in memory at once. A baseline
 * is larger than its print, so it is freed after the print's last pair as X. */

typedef enum {
    STAGE_DUE,
    STAGE_DONE,
    STAGE_FAILED
} stage_state;

/* A print that the threads share. */
typedef struct {
    const char *path;
    image_settings settings;
    pthread_mutex_t mutex;
    stage_state loading, preparing_as_x;
    size_t uses_left;      /* in either role */
    size_t uses_as_x_left; /* among those */

    /* These are freed after the last use. */
    ridgez_image image;
    shared_page *page;

    /* These are only for an X, and are freed after the last use as one. */
    const ridgez_print *analysis;
    ridgez_baseline *baseline;
    ridgez_bitmap mask; /* empty unless --mask was given */

    /* These stay, for the report. */
    ridgez_kind kind;
    print_scale scale;
    ridgez_recognition recognition;
    bool whole; /* it is large enough to be expected to align with its mates */
} shared_print;

typedef struct {
    shared_print *prints;
    size_t print_count;
    ridgez_pair_list list; /* the pairs get their figures as they are measured */
    bool *is_copy;         /* by pair: its prints are copies, so it was left out */
} pair_plan;

/* The paths are X, Y, X, Y and so on. All the pairs count as mates of one finger. Pairs that
 * name the same path share its print, unless they are far apart. */
bool plan_listed_pairs(pair_plan *plan, operands paths, const image_settings *settings);

/* The pairs of ridgez_choose_pairs. The prints and fingers keep the collection's indexes. */
bool plan_by_finger(pair_plan *plan, const collection *set, const image_settings *settings,
                    int seed);

/* Call this after a failure too. */
void plan_free(pair_plan *plan);

/* Any thread may call these. Release each pair once, even if its prints did not load. */
bool pair_acquire(const pair_plan *plan, const ridgez_pair *pair, const coder *coding,
                  const region_choice *region);
void pair_release(const pair_plan *plan, const ridgez_pair *pair);

#endif
