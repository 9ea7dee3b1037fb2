/* What `ridgez mi` prints: a table or JSON, for one pair, a list, or the fingers of a collection.
 */
#ifndef TOOLS_RIDGEZ_MI_REPORT_H
#define TOOLS_RIDGEZ_MI_REPORT_H

#include "tools/ridgez/mi_sums.h"

typedef struct {
    bool as_json, is_list, force;
    const coder *coding;
    const pair_plan *plan;
    const collection *set; /* to report by finger; otherwise NULL */
    int seed;

    mi_sums *results; /* by planned pair; empty where one failed */
    size_t reported;
    json_writer json;
} mi_report;

/* Takes the results in order. A list's rows are printed as they come. */
void mi_report_pair(mi_report *report, size_t index, const mi_sums *sums);
bool mi_report_end(mi_report *report);

#endif
