/* What the user is told about an image file. */
#include "lib/image/remark.h"

#include <stdarg.h>
#include <stdio.h>

ridgez_status rdz_fail(rdz_remark *remark, ridgez_status status, const char *format, ...)
{
    if (remark->text[0] && (remark->failure || !status))
        return status;
    remark->failure = status != RIDGEZ_OK;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark->text, sizeof remark->text, format, arguments);
    va_end(arguments);
    /* A library's message may quote the file, which must not steer a terminal. */
    for (char *c = remark->text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return status;
}
