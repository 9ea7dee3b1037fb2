/* The pairs that `ridgez mi` measures, and their prints.
 *
 * A print is loaded and analysed at its first pair and freed after its last. Pairs come in the
 * order of their fingers, so only a few fingers are in memory at once. */
#ifndef TOOLS_RIDGEZ_MI_PAIRS_H
#define TOOLS_RIDGEZ_MI_PAIRS_H

#include "tools/common/collection.h"
#include "tools/common/scale.h"
#include "tools/ridgez/measured.h"

#include <pthread.h>

typedef struct {
    const char *path;
    image_settings settings;
    pthread_mutex_t mutex;
    size_t uses_left;
    bool tried;

    ridgez_image image;
    ridgez_print *analysis; /* NULL if it could not be loaded */
    print_scale scale;
    ridgez_recognition recognition;
} shared_print;

typedef enum {
    PAIR_MATES,
    PAIR_CONTROL, /* different fingers, at the best pose found */
    /* The same, with Y left where the sensor saw it. Only there does a sensor's pattern line up. */
    PAIR_CONTROL_AT_IDENTITY
} pair_kind;

typedef struct {
    size_t x, y; /* indexes of prints */
    pair_kind kind;
} planned_pair;

typedef struct {
    shared_print *prints;
    size_t print_count;
    planned_pair *pairs;
    size_t count, capacity;
} pair_plan;

/* The paths are X, Y, X, Y and so on. */
bool plan_listed_pairs(pair_plan *plan, operands paths, const image_settings *settings);

/* Pairs each print with every later impression of its finger, and for both controls with one of
 * another finger, which the seed picks. The prints have the collection's indexes. */
bool plan_by_finger(pair_plan *plan, const collection *set, const image_settings *settings,
                    int seed);

void plan_free(pair_plan *plan);

/* Any thread may call these. Release a print once for each pair, even if it did not load. */
bool print_acquire(shared_print *print, const coder *coding);
void print_release(shared_print *print);

#endif
