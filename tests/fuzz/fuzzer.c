/* Gives libFuzzer the target FUZZ_TARGET, for FUZZ_SECONDS of CPU time. Seeds go to ./inputs. */
#include "tests/fuzz/targets.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const fuzz_target *target;
static double seconds;

/* The program sleeps for a clock tick before it reads a file that was just written. Every input is
 * such a file, so the sleep would hold a target to some fifty runs a second. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int nanosleep(const struct timespec *duration, struct timespec *remaining)
{
    (void)duration, (void)remaining;
    return 0;
}

static void save_seed(const uint8_t *data, size_t size, void *count)
{
    char path[32];
    snprintf(path, sizeof path, "inputs/seed-%d", ++*(int *)count);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && !fclose(file));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET"), *limit = getenv("FUZZ_SECONDS");
    target = name ? fuzz_target_named(name) : NULL;
    REQUIRE(target);
    if (limit) {
        seconds = strtod(limit, NULL);
        target->seed(save_seed, &(int){0});
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* libFuzzer's own limit is on wall time, which says little on a busy machine. */
    if (seconds > 0 && (double)clock() / CLOCKS_PER_SEC > seconds)
        raise(SIGUSR1);
    target->run(data, size);
    return 0;
}
