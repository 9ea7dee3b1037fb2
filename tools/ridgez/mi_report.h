/* The report of `ridgez mi`.
 *
 *     mi_results.c  turns what was measured into rows
 *     mi_table.c    prints the rows as a table
 *     mi_json.c     prints them as JSON
 *     mi_map.c      draws where two prints share information */
#ifndef TOOLS_RIDGEZ_MI_REPORT_H
#define TOOLS_RIDGEZ_MI_REPORT_H

#include "tools/ridgez/measured.h"
#include "tools/ridgez/mi_pairs.h"

/* ---- mi_results.c. The library pools the figures, and this adds what the program knows of the
 * prints. */

/* One pair, or many pairs of one kind. */
typedef struct {
    ridgez_mi_pool pool;
    ridgez_recognition recognition;
    uint64_t seen_pairs;                       /* with a print that a model was trained on */
    uint64_t assumed_ppi_pairs;                /* whose resolution is a guess */
    uint64_t binarized_y_pairs;                /* see mi_binarizes_y */
    uint64_t whole_pairs, whole_aligned_pairs; /* of two whole prints */
} mi_row;

rate_row mi_row_rates(const mi_row *row);
/* NaN if the row has no pairs. */
double mi_row_aligned_share(const mi_row *row);

/* Whether the library binarizes a grey Y, because X is bi-level. */
bool mi_binarizes_y(const shared_print *x, const shared_print *y);

/* A pair as it would be measured on its own, and as under --force. */
typedef struct {
    const shared_print *x, *y;
    bool negated;
    ridgez_square crop;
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

/* ---- mi_table.c and mi_json.c */

typedef struct {
    bool is_list; /* false for a single pair on the command line */
    bool force;
    const coder *coding;
    const pair_plan *plan;
    const collection *set; /* to report by finger; otherwise NULL */
    const region_choice *region;
    json_writer json;
} mi_report;

/* The steps of a report. Each pair of mates is shown as soon as it is measured. */
typedef struct {
    void (*begin)(mi_report *report);
    void (*pair)(mi_report *report, const mi_pair_result *pair);
    void (*end)(mi_report *report, const mi_summary *summary);
} mi_format;

extern const mi_format mi_table_format;
extern const mi_format mi_json_format;

/* ---- mi_map.c */

/* Draws X in faint grey, with the overlap tinted: orange where Y saves bits and blue where it costs
 * them. Overwrites the details' `costs_given`. */
ridgez_status mi_map_draw(const ridgez_bitmap *x, const ridgez_mi_details *details,
                          ridgez_buffer *png);

#endif
