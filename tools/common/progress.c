/* One progress line with the time left. */
#include "tools/common/progress.h"

#include "tools/common/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.2

/* Guarded by the lock of stderr. */
static struct {
    const char *label; /* NULL if there is nothing to show */
    uint64_t done, total;
    double began, drawn;
    int width; /* of what is on the screen */
} line;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void draw(double now)
{
    double share = (double)line.done / (double)line.total;
    unsigned long left = (unsigned long)((now - line.began) * (1 - share) / share + 0.5);
    progress_hide();
    line.width =
        fprintf(stderr, "%s: %" PRIu64 "/%" PRIu64 " (%d%%), %lu:%02lu:%02lu left", line.label,
                line.done, line.total, (int)(100 * share), left / 3600, left / 60 % 60, left % 60);
    line.drawn = now;
    fflush(stderr);
}

void progress_begin(const char *label, uint64_t total)
{
    flockfile(stderr);
    line.label = !message_quiet && isatty(STDERR_FILENO) ? label : NULL;
    line.done = 0;
    line.total = total;
    line.began = seconds_now();
    funlockfile(stderr);
}

void progress_advance(uint64_t steps)
{
    flockfile(stderr);
    line.done += steps;
    if (line.label && line.done > 0 && line.done < line.total) {
        double now = seconds_now();
        if (line.width <= 0 || now - line.drawn >= REDRAW_SECONDS)
            draw(now);
    }
    funlockfile(stderr);
}

void progress_hide(void)
{
    flockfile(stderr);
    if (line.width > 0) {
        fprintf(stderr, "\r%*s\r", line.width, "");
        fflush(stderr);
    }
    line.width = 0;
    funlockfile(stderr);
}

void progress_end(void)
{
    flockfile(stderr);
    progress_hide();
    line.label = NULL;
    funlockfile(stderr);
}
