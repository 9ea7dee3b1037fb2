/* One progress line with the time left. */
#include "tools/common/message.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.2

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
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

static void erase(void)
{
    if (line.width > 0) {
        fprintf(stderr, "\r%*s\r", line.width, "");
        fflush(stderr);
    }
    line.width = 0;
}

static void draw(double now)
{
    double share = (double)line.done / (double)line.total;
    unsigned long left = (unsigned long)((now - line.began) * (1 - share) / share + 0.5);
    erase();
    line.width =
        fprintf(stderr, "%s: %" PRIu64 "/%" PRIu64 " (%d%%), %lu:%02lu:%02lu left", line.label,
                line.done, line.total, (int)(100 * share), left / 3600, left / 60 % 60, left % 60);
    line.drawn = now;
    fflush(stderr);
}

static bool wanted = true;

void progress_disable(void)
{
    wanted = false;
}

void progress_begin(const char *label, uint64_t total)
{
    pthread_mutex_lock(&mutex);
    line.label = wanted && isatty(STDERR_FILENO) ? label : NULL;
    line.done = 0;
    line.total = total;
    line.began = seconds_now();
    pthread_mutex_unlock(&mutex);
}

void progress_advance(uint64_t steps)
{
    pthread_mutex_lock(&mutex);
    line.done += steps;
    if (line.label && line.done > 0 && line.done < line.total) {
        double now = seconds_now();
        if (line.width <= 0 || now - line.drawn >= REDRAW_SECONDS)
            draw(now);
    }
    pthread_mutex_unlock(&mutex);
}

bool progress_of_stage(void *context, const char *stage, uint64_t done, uint64_t total)
{
    stage_progress *shown = context;
    if (stage != shown->stage || done < shown->done) {
        progress_begin(stage, total);
        *shown = (stage_progress){.stage = stage};
    }
    if (done > shown->done)
        progress_advance(done - shown->done);
    if (done == total)
        progress_hide();
    shown->done = done;
    return true;
}

void progress_lock(void)
{
    pthread_mutex_lock(&mutex);
    erase();
}

void progress_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void progress_hide(void)
{
    progress_lock();
    progress_unlock();
}

void progress_end(void)
{
    progress_lock();
    line.label = NULL;
    progress_unlock();
}
