/* The figures of the report, and the quantities that several of them share. */
#ifndef STUDY_FIGURES_H
#define STUDY_FIGURES_H

#include "tools/lab/study/table.h"

extern const figure sets_figure, verdicts_figure, training_figure;
extern const figure entropy_figure, entropy_area_figure, context_figure, crop_size_figure,
    histogram_figure, fingers_figure, binarizer_figure;
extern const figure mutual_figure, mutual_area_figure, control_figure, match_area_figure,
    reach_figure, convergence_figure;
extern const figure beside_figure, published_figure, protocols_figure, small_area_figure;
extern const figure maps_figure, map_histogram_figure;
extern const figure aligned_figure, error_curve_figure;
extern const figure probe_bits_figure, probe_rates_figure, set_probe_bits_figure,
    set_probe_rates_figure;
extern const figure capacity_figure, smallest_sensor_figure;
extern const figure streams_figure;

#define BEST_FIELDS .kind = KIND_NN, .radius = PAPER_RADIUS, .map = MAP_AT_PIXEL
#define BEST_MODEL ((recipe){BEST_FIELDS})
/* For prints that were aligned whole. Without a search it is a model of its own. */
#define CHANNEL_MODEL(search) ((recipe){BEST_FIELDS, .channel = true, .match_radius = (search)})
/* As the paper has it, for crops that were aligned. */
#define PAPER_CHANNEL                                                                              \
    ((recipe){BEST_FIELDS, .channel = true, .pairs = PAIRS_CROPPED,                                \
              .match_radius = PAPER_MAX_RADIUS})

quantity entropy_of(study *run, model_spec trained, method by, crop_choice crops);
/* What the channel saves on its kind of pairs, against the plain model with the same map. With a
 * `deform` of 0 it is the channel's twin that has no search. */
quantity mutual_of(study *run, int set, recipe channel, method by, int deform);

void put_quantity(table *rows, quantity sum);
/* Which of the set's fingers the built-in models were trained on. */
void put_trained_on(table *rows, const data_set *set);

enum {
    MUTUAL_COLUMN_COUNT = 5
};

/* In bit/pixel, for MUTUAL_COLUMNS. */
void mutual_columns(study *run, int set, reading columns[MUTUAL_COLUMN_COUNT]);

/* What is averaged over probes. The last three are in percent. */
typedef enum {
    PROBE_BITS,
    PROBE_STRANGER_BITS,
    PROBE_REACHES, /* the mate saves the bits that a population needs */
    PROBE_IS_FIRST,
    PROBE_ACCEPTED
} probe_measure;

enum {
    ALL_SETS = -1
};

#define ALL_SETS_NAME "All sets"

/* The mean over the probes of one side, for the paper's population. `rows` is told of a failure. */
reading probes_read(table *rows, const study *run, int set, int side, probe_measure measure);

#define TRAINED_ON_TEST "its TEST fingers"
#define OWN_PIXEL_PROTOCOL "Undecodable: own pixel"
#define MI_AXIS "Mutual information (bit/pixel)"

/* clang-format off */
#define REACH_COLUMN {"radius", "Search radius R (pixels)", NUMBER, 0}
#define SET_COLUMN {"set", "Data set", TEXT, 0}
#define TRAINED_ON_COLUMN {"ridgez_trained_on", "ridgez was trained on", TEXT, 0}
#define METHOD_COLUMNS(kind, decimals) \
    {"estimate", "Paper-protocol estimate", kind, decimals}, \
    {"operational", "Operational bound", kind, decimals}, \
    {"ridgez", "ridgez", kind, decimals}
#define MUTUAL_COLUMNS(decimals) \
    {"rigid_estimate", "No search: I(X;Y|O) estimate", INTERVAL, decimals}, \
    {"rigid_operational", "No search: operational", INTERVAL, decimals}, \
    {"estimate", "Search: I(X;Y|O) estimate", INTERVAL, decimals}, \
    {"operational", "Search: operational", INTERVAL, decimals}, \
    {"ridgez", "ridgez: I(X;Y)", INTERVAL, decimals}
#define METHOD_KEYS {"estimate", "operational", "ridgez"}
#define MUTUAL_KEYS {"rigid_estimate", "rigid_operational", "estimate", "operational", "ridgez"}
/* clang-format on */

#endif
