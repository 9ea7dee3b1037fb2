/* What the caller is told about an image file. */
#ifndef RDZ_REMARK_H
#define RDZ_REMARK_H

#include <ridgez_types.h>

/* A library may complain many times about one fault, so only the first cause is kept. It goes to
 * the monitor once the call has failed. */
typedef struct {
    const ridgez_monitor *monitor;
    char text[256];
    struct rdz_gaps *gaps; /* while reading: the images that gave no page */
} rdz_remark;

/* Returns the status. */
ridgez_status rdz_fail(rdz_remark *remark, ridgez_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Ends a call that failed, which began by clearing errno: reports the cause, and returns the
 * status. */
ridgez_status rdz_explain(ridgez_status status, const rdz_remark *remark);

#endif
