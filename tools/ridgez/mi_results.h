/* What `ridgez mi` has found, as the rows of its report. The library pools the figures, and this
 * adds what the program knows of the prints. */
#ifndef TOOLS_RIDGEZ_MI_RESULTS_H
#define TOOLS_RIDGEZ_MI_RESULTS_H

#include "tools/ridgez/mi_pairs.h"
#include "tools/ridgez/rates.h"

/* One pair, or many pairs of one kind. */
typedef struct {
    ridgez_mi_pool pool;
    ridgez_recognition recognition;
    uint64_t seen_pairs;                       /* with a print that a model was trained on */
    uint64_t assumed_ppi_pairs;                /* whose resolution is a guess */
    uint64_t whole_pairs, whole_aligned_pairs; /* of two whole prints */
} mi_row;

rate_row mi_row_rates(const mi_row *row);
/* NaN if the row has no pairs. */
double mi_row_aligned_share(const mi_row *row);

/* A pair as it would be measured on its own, and as under --force. */
typedef struct {
    const shared_print *x, *y;
    bool negated;
    mi_row shown, forced;
} mi_pair_result;

bool mi_pair_result_of(const pair_plan *plan, size_t index, bool force, mi_pair_result *result);

/* All pairs together. */
typedef struct {
    mi_row mates;     /* it has the bits of those that aligned; under --force, of all */
    mi_row all_mates; /* each at its best pose, however poor */
    mi_row control, control_at_identity;
    mi_row *fingers; /* `mates` for each finger of the collection, if there is one */
} mi_summary;

/* `set` may be NULL. Free the summary even after a failure. */
bool mi_summarize(const pair_plan *plan, const collection *set, bool force, mi_summary *summary);
void mi_summary_free(mi_summary *summary);

/* A sentence on whether the figures are bounds. */
const char *mi_summary_note(const mi_summary *summary);

/* The ways in which a pair can contradict the labels of its prints. */
typedef enum {
    SUSPECT_MATES_NOT_ALIGNED,
    SUSPECT_CONTROL_ALIGNED,
    SUSPECT_COPIES
} suspicion;

bool mi_is_suspect(const pair_plan *plan, size_t index, suspicion kind);

#endif
