/* Notes why an image file failed, and tells the caller. */
#include "lib/image/messages.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

ridgez_status rdz_fail(rdz_messages *messages, ridgez_status status, const char *format, ...)
{
    if (messages->cause[0])
        return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(messages->cause, sizeof messages->cause, format, arguments);
    va_end(arguments);
    return status;
}

ridgez_status rdz_explain(ridgez_status status, const rdz_messages *messages)
{
    /* Libraries blame the file when they run out of memory. Only errno shows the real cause. */
    if (errno == ENOMEM && status != RIDGEZ_ERROR_CANCELLED)
        return RIDGEZ_ERROR_MEMORY;
    if (messages->cause[0])
        rdz_report(messages->monitor, status, "%s", messages->cause);
    return status;
}
