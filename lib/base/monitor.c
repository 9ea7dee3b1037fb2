/* Telling a caller's monitor about progress, failures and warnings. */
#include "lib/base/monitor.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_MESSAGE = 8192 /* room for two long file names; the rest is cut */
};

ridgez_status rdz_progress(const ridgez_monitor *monitor, const char *stage, uint64_t done,
                           uint64_t total)
{
    if (!monitor || !monitor->progress)
        return RIDGEZ_OK;
    bool goes_on = monitor->progress(monitor->context, stage, done, total);
    return goes_on ? RIDGEZ_OK : RIDGEZ_ERROR_CANCELLED;
}

ridgez_status rdz_report(const ridgez_monitor *monitor, ridgez_status status, const char *format,
                         ...)
{
    if (!monitor || !monitor->message)
        return status;
    int cause = errno; /* RIDGEZ_ERROR_IO promises it to the caller */
    char text[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    monitor->message(monitor->context, status, text);
    errno = cause;
    return status;
}
