/* Faults on demand. A program that links allocators.c or calls.c has their functions in place of
 * the C library's, and so do the libraries that it loads. */
#ifndef TEST_FAULT_H
#define TEST_FAULT_H

#include <dlfcn.h>
#include <stdbool.h>

typedef enum {
    NO_FAULT,
    NO_MEMORY,   /* one allocation fails */
    FAILED_CALL, /* one call on a file fails with EIO */
    DEAD_DISK,   /* and so does every later one */
    /* Reads and writes are cut short or must be repeated, and links are refused, as on FAT.
     * POSIX allows all of this, so nothing may fail. */
    SHORT_CALLS
} fault_kind;

typedef struct {
    fault_kind kind;
    unsigned long spared; /* how many chances pass before it strikes */
    unsigned long chances;
    long blocks; /* allocated and not freed */
} fault_plan;

/* Of this thread alone, since Criterion has threads of its own. */
extern _Thread_local fault_plan fault;

static inline bool fault_struck(const fault_plan *plan)
{
    return plan->chances > plan->spared;
}

/* AddressSanitizer calls some of these functions while it starts. */
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))

/* The function that ours hides. */
#define REAL_NAMED(function, name)                                                                 \
    ({                                                                                             \
        static __typeof__(function) *real;                                                         \
        real ? real : (real = (__typeof__(real))dlsym(RTLD_NEXT, name));                           \
    })
#define REAL(function) REAL_NAMED(function, #function)
#if _FILE_OFFSET_BITS == 64
#define REAL_LARGE(function) REAL_NAMED(function, #function "64")
#else
#define REAL_LARGE REAL
#endif

#endif
