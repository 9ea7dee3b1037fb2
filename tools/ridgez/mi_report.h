/* What `ridgez mi` prints: a table or JSON, for one pair or a list. */
#ifndef TOOLS_RIDGEZ_MI_REPORT_H
#define TOOLS_RIDGEZ_MI_REPORT_H

#include "tools/common/mutual.h"
#include "tools/common/scale.h"

typedef struct {
    bool as_json, is_list;
    const char *level;
    json_writer json;
    mutual_sums total;
    double total_mm2;
    uint64_t assumed_pairs; /* whose resolution is a guess */
} mi_report;

void mi_report_pair(mi_report *report, const char *x, const char *y, const mutual_sums *sums,
                    const print_scale *scale);
void mi_report_end(mi_report *report);

#endif
