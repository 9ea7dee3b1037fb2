/* Messages on standard error, as "ridgez: FILE: text". Any thread may send one: each is written
 * whole, and made safe for a terminal. `file` may be NULL, and the text has no newline. */
#ifndef TOOLS_MESSAGE_H
#define TOOLS_MESSAGE_H

#include <ridgez.h>
#include <stdbool.h>

#define MESSAGE_FORMAT __attribute__((format(printf, 2, 3)))

/* -q drops warnings and progress, and -v adds details. */
extern bool message_quiet, message_verbose;

void message_init(const char *program);

/* Errors. They return false, so that a caller can `return fail(...)`. */
bool fail(const char *file, const char *format, ...) MESSAGE_FORMAT;
/* "ACTION: what errno means"; the action may be NULL. */
bool fail_errno(const char *file, const char *action);
/* The status's phrase and, where an option would help, which. */
bool fail_status(const char *file, ridgez_status status);
/* True for RIDGEZ_OK, and otherwise fail_status. */
bool check_status(const char *file, ridgez_status status);

/* Speaks for the library about one file: prints its warnings, and keeps the cause of a failure. */
typedef struct {
    ridgez_monitor monitor;
    const char *file;
    char cause[1024];
} file_monitor;

/* Returns the monitor to hand to the library. */
const ridgez_monitor *monitor_file(file_monitor *self, const char *file);
/* As check_status, but in the library's own words if it gave any. */
bool check_monitored(const file_monitor *self, ridgez_status status);

void warning(const char *file, const char *format, ...) MESSAGE_FORMAT;
void detail(const char *file, const char *format, ...) MESSAGE_FORMAT;

/* A string from malloc. Says so and returns NULL if memory runs out. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
