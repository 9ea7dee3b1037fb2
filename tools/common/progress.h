/* One progress line with the time left, shown if standard error is a terminal. Any thread may
 * call. jobs_run makes these calls for its jobs. */
#ifndef TOOLS_PROGRESS_H
#define TOOLS_PROGRESS_H

#include <stdint.h>

/* For -q. Call it before there are threads. */
void progress_disable(void);

/* The label, such as "compressing", must last until progress_end. */
void progress_begin(const char *label, uint64_t total);
void progress_advance(uint64_t steps);
void progress_end(void);

/* Erases the line until the next step, to make way for other output. */
void progress_hide(void);
/* Erases it, and keeps other threads from drawing it or sending a message meanwhile. */
void progress_lock(void);
void progress_unlock(void);

#endif
