/* What the user is told about an image file. */
#ifndef RDZ_REMARK_H
#define RDZ_REMARK_H

#include "lib/ridgez_types.h"

#include <stdbool.h>

/* The cause of a failure or, after a success, what was lost. Empty if nothing. */
typedef struct {
    char text[256];
    bool failure;
} rdz_remark;

/* Keeps the first cause of a failure or, until there is one, the first loss. Returns the status. */
ridgez_status rdz_fail(rdz_remark *remark, ridgez_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
