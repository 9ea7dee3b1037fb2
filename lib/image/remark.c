/* What the caller is told about an image file. */
#include "lib/image/remark.h"

#include "lib/base/monitor.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

ridgez_status rdz_fail(rdz_remark *remark, ridgez_status status, const char *format, ...)
{
    if (remark->text[0])
        return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark->text, sizeof remark->text, format, arguments);
    va_end(arguments);
    return status;
}

/* Only errno tells whether a library failed for lack of memory, or for a fault of the file. */
ridgez_status rdz_explain(ridgez_status status, const rdz_remark *remark)
{
    if (errno == ENOMEM && status != RIDGEZ_ERROR_CANCELLED)
        return RIDGEZ_ERROR_MEMORY;
    return remark->text[0] ? rdz_report(remark->monitor, status, "%s", remark->text) : status;
}
