/* What `ridgez mi` writes: a table (mi_table.c) or JSON (mi_json.c), and a map (mi_map.c). */
#ifndef TOOLS_RIDGEZ_MI_REPORT_H
#define TOOLS_RIDGEZ_MI_REPORT_H

#include "tools/ridgez/mi_results.h"

typedef struct {
    bool is_list; /* false for a single pair on the command line */
    bool force;
    const coder *coding;
    const pair_plan *plan;
    const collection *set; /* to report by finger; otherwise NULL */
    int seed;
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

/* Draws X in faint grey, with the overlap tinted: orange where Y saves bits and blue where it costs
 * them. Overwrites the details' `costs_given`. */
ridgez_status mi_map_draw(const ridgez_bitmap *x, const ridgez_mi_details *details,
                          ridgez_buffer *png);

#endif
