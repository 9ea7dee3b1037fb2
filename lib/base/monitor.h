/* Telling a caller's monitor about progress, failures and warnings. The monitor may be null. */
#ifndef RDZ_MONITOR_H
#define RDZ_MONITOR_H

#include <ridgez_types.h>

/* RIDGEZ_ERROR_CANCELLED if the caller wants the work to stop. */
ridgez_status rdz_progress(const ridgez_monitor *monitor, const char *stage, uint64_t done,
                           uint64_t total);

/* Gives the cause of a failure, or with RIDGEZ_OK a warning, and returns the status. The text
 * must name no command-line option, since the caller may not be the ridgez program. */
ridgez_status rdz_report(const ridgez_monitor *monitor, ridgez_status status, const char *format,
                         ...) __attribute__((format(printf, 3, 4)));

#endif
