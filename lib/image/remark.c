/* What the caller is told about an image file. */
#include "lib/image/remark.h"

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
