/* The figures of the report, and the quantities that several of them share. */
#ifndef STUDY_FIGURES_H
#define STUDY_FIGURES_H

#include "tools/study/table.h"

extern const figure sets_figure, verdicts_figure, training_figure;
extern const figure entropy_figure, entropy_area_figure, context_figure, crop_size_figure,
    histogram_figure, fingers_figure, binarizer_figure;
extern const figure mutual_figure, mutual_area_figure, control_figure, match_area_figure,
    reach_figure, convergence_figure;
extern const figure maps_figure, map_histogram_figure;
extern const figure aligned_figure, error_curve_figure;
extern const figure capacity_figure, smallest_sensor_figure;
extern const figure streams_figure;

#define BEST_MODEL ((recipe){KIND_NN, PAPER_RADIUS, true, false, 0, false})
/* Without a search it is a model of its own. */
#define CHANNEL_MODEL(match_radius)                                                                \
    ((recipe){KIND_NN, PAPER_RADIUS, true, true, match_radius, false})

quantity entropy_of(study *run, model_spec trained, method by, crop_choice crops);
/* A `deform` of 0 is no search. */
quantity mutual_of(study *run, int set, method by, int match_radius, int deform);

void put_quantity(table *rows, const study *run, quantity sum);
/* Which of the set's fingers the built-in models were trained on. */
void put_trained_on(table *rows, const data_set *set);

enum {
    MUTUAL_COLUMN_COUNT = 5
};

/* In bit/pixel, for MUTUAL_COLUMNS. */
void mutual_columns(study *run, int set, interval columns[MUTUAL_COLUMN_COUNT]);

/* clang-format off */
#define SET_COLUMN {"set", "Data set", TEXT, 0}
#define TRAINED_ON_COLUMN {"ridgez_trained_on", "ridgez was trained on", TEXT, 0}
#define METHOD_COLUMNS(kind, decimals) \
    {"estimate", "Paper-protocol estimate", kind, decimals}, \
    {"operational", "Operational bound", kind, decimals}, \
    {"ridgez", "ridgez", kind, decimals}
#define MUTUAL_COLUMNS(decimals) \
    {"rigid_estimate", "No search: estimate", INTERVAL, decimals}, \
    {"rigid_operational", "No search: operational", INTERVAL, decimals}, \
    {"estimate", "Search: estimate", INTERVAL, decimals}, \
    {"operational", "Search: operational", INTERVAL, decimals}, \
    {"ridgez", "ridgez", INTERVAL, decimals}
#define METHOD_KEYS {"estimate", "operational", "ridgez"}
#define MUTUAL_KEYS {"rigid_estimate", "rigid_operational", "estimate", "operational", "ridgez"}
/* clang-format on */

#endif
