/* What the parts of ridgez-bench share. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <ridgez_types.h>

#include <stdbool.h>

double cpu_seconds(void);
bool encode_jbig(const ridgez_image *image, ridgez_buffer *stream);

/* Prints how long it takes to align each X with the Y that follows it. */
bool time_aligning(char **paths, size_t pairs);

#endif
