/* What a program tells its user while it works. Any thread may call.
 *
 *     message.c   errors, warnings and details
 *     progress.c  the progress line, which shares standard error with them
 *     text.c      makes users' text safe to show on a terminal */
#ifndef TOOLS_MESSAGE_H
#define TOOLS_MESSAGE_H

#include <ridgez.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* ---- message.c. A message goes to standard error, as "ridgez: FILE: text". Each is written
 * whole, and made safe for a terminal. `file` may be NULL, and the text has no newline. */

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

/* ---- progress.c. The line gives the time left, and is shown only if standard error is a
 * terminal. jobs_run makes these calls for its jobs. */

/* For -q. Call it before there are threads. */
void progress_disable(void);

/* The label, such as "compressing", must last until progress_end. */
void progress_begin(const char *label, uint64_t total);
void progress_advance(uint64_t steps);
void progress_end(void);

/* For a library call's monitor: the line follows the call's stages, and goes when one is done.
 * The context is a stage_progress, which starts zeroed. */
typedef struct {
    const char *stage;
    uint64_t done;
} stage_progress;
bool progress_of_stage(void *context, const char *stage, uint64_t done, uint64_t total);

/* Erases the line until the next step, to make way for other output. */
void progress_hide(void);
/* Erases it, and keeps other threads from drawing it or sending a message meanwhile. */
void progress_lock(void);
void progress_unlock(void);

/* ---- text.c. Users' text may hold any bytes. */

/* The length of the UTF-8 character that `text` begins with, or 0 if it is malformed. */
size_t utf8_decode(const char *text, uint32_t *code);

/* Whether a terminal would act on the character, in place of showing it. */
bool is_control(uint32_t code);

/* Prints control characters and malformed bytes as \xNN. Use it for every file name. */
void print_safely(FILE *stream, const char *text);
/* The same for the first character alone. Returns the bytes that it took. */
size_t print_character(FILE *stream, const char *text);

#endif
