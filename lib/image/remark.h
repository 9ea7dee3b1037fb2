/* What the user is told about an image file. */
#ifndef RDZ_REMARK_H
#define RDZ_REMARK_H

#include "lib/ridgez_types.h"

/* The cause of a failure or, after a success, what was lost. Empty if nothing. */
typedef struct {
    char text[256];
} rdz_remark;

/* Keeps the first cause that it is given, and returns the status. */
ridgez_status rdz_fail(rdz_remark *remark, ridgez_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
