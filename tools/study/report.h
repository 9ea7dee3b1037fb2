/* The folder that a study leaves. */
#ifndef STUDY_REPORT_H
#define STUDY_REPORT_H

#include "tools/study/table.h"

/* Makes the folder. Unless an earlier study made it, refuses to replace anything there. */
bool report_prepare(const study_options *options);

/* Has every figure ask for its models and measurements. */
bool report_ask(study *run);

bool report_write(study *run);

/* Saves a file under the report's folder, and frees the name. It fails if that is NULL. */
bool report_save(const study *run, char *name, const void *data, size_t size);

/* Removes an earlier study's files, by a pattern, from one of its folders, which it may create. */
bool report_clear(const study *run, const char *name, const char *pattern, bool create);

typedef struct {
    uint64_t count, bytes;
} stream_totals;

stream_totals streams_count(const study *run);
/* Saves the models and, if they are to be kept, the streams and the prints that they are given. */
bool streams_save(const study *run);

#endif
