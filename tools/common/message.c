/* Messages on standard error. */
#include "tools/common/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool message_quiet, message_verbose;
static const char *program_name = "ridgez";

void message_init(const char *program)
{
    static char buffer[BUFSIZ];
    program_name = program;
    /* One write a line, so that processes which share a log do not mix theirs. */
    setvbuf(stderr, buffer, _IOLBF, sizeof buffer);
}

static void say(const char *file, const char *kind, const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    progress_lock();
    fprintf(stderr, "%s: ", program_name);
    if (file) {
        print_safely(stderr, file);
        fputs(": ", stderr);
    }
    fputs(kind, stderr);
    print_safely(stderr, text);
    fputc('\n', stderr);
    progress_unlock();
}

bool fail(const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(file, "", format, arguments);
    va_end(arguments);
    return false;
}

void warning(const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!message_quiet)
        say(file, "warning: ", format, arguments);
    va_end(arguments);
}

void detail(const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (message_verbose)
        say(file, "", format, arguments);
    va_end(arguments);
}

bool fail_errno(const char *file, const char *action)
{
    const char *cause = strerror(errno);
    return action ? fail(file, "%s: %s", action, cause) : fail(file, "%s", cause);
}

static const char *remedy(ridgez_status status)
{
    switch (status) {
    case RIDGEZ_ERROR_NEED_MODEL:
        return "; name it with --model";
    case RIDGEZ_ERROR_WRONG_MODEL:
        return "; --model must name the file that the stream was coded with";
    case RIDGEZ_ERROR_NEED_REFERENCE:
        return "; name it with --given";
    case RIDGEZ_ERROR_WRONG_REFERENCE:
        return "; --given must name that print. If it is grey, a stream from before release 0.3.0 "
               "also needs the same --binarize and --ppi";
    default:
        return "";
    }
}

bool fail_status(const char *file, ridgez_status status)
{
    if (status == RIDGEZ_ERROR_IO)
        return fail_errno(file, NULL);
    return fail(file, "%s%s", ridgez_status_text(status), remedy(status));
}

bool check_status(const char *file, ridgez_status status)
{
    return status == RIDGEZ_OK || fail_status(file, status);
}

static void take_message(void *context, ridgez_status status, const char *text)
{
    file_monitor *self = context;
    if (status)
        snprintf(self->cause, sizeof self->cause, "%s", text);
    else
        warning(self->file, "%s", text);
}

const ridgez_monitor *monitor_file(file_monitor *self, const char *file)
{
    *self = (file_monitor){.monitor = {.message = take_message, .context = self}, .file = file};
    return &self->monitor;
}

bool check_monitored(const file_monitor *self, ridgez_status status)
{
    return status && *self->cause ? fail(self->file, "%s", self->cause)
                                  : check_status(self->file, status);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (!text) {
        fail_status(NULL, RIDGEZ_ERROR_MEMORY);
        return NULL;
    }
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
