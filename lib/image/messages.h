/* What the caller is told while an image file is read or written.
 *
 * Warnings go to the monitor at once. The cause of a failure is held back until the call ends,
 * because a library may complain many times about one fault, and a reader may go on to the file's
 * next image. */
#ifndef RDZ_IMAGE_MESSAGES_H
#define RDZ_IMAGE_MESSAGES_H

#include "lib/base/monitor.h"

typedef struct {
    const ridgez_monitor *monitor;
    char cause[256]; /* of the first failure; empty if there is none */
} rdz_messages;

/* Notes the cause of a failure, unless an earlier one is noted. Returns the status. */
ridgez_status rdz_fail(rdz_messages *messages, ridgez_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Ends a call that failed: gives the cause to the monitor, and returns the status for the caller.
 * The call must have begun by clearing errno. */
ridgez_status rdz_explain(ridgez_status status, const rdz_messages *messages);

#endif
