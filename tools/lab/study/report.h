/* The folder that a study leaves. */
#ifndef STUDY_REPORT_H
#define STUDY_REPORT_H

#include "tools/lab/study/table.h"

/* Makes the folder. Unless an earlier study made it, refuses to replace anything there. */
bool report_prepare(const study_options *options);

/* Has every figure ask for its models and measurements. */
bool report_ask(study *run);

bool report_write(study *run);

/* `tables` has every figure's. */
void findings_write(FILE *page, const table *tables);

typedef struct {
    uint64_t count, bytes;
} stream_totals;

stream_totals streams_count(const study *run);
/* Saves the models and, if they are to be kept, the streams and the prints that they are given. */
bool streams_save(const study *run);

#endif
