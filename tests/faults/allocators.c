/* The C library's allocators, which count their blocks and fail on demand. */
#include "tests/faults/fault.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Thread_local fault_plan fault;

enum {
    LIBTIFF_BUFFER = 4096
};

/* libtiff checks its buffers, but leaks or crashes without some small blocks, whoever calls it. */
UNSANITIZED static bool is_exempt(size_t size, const void *caller)
{
    Dl_info place;
    return size < LIBTIFF_BUFFER && dladdr(caller, &place) && strstr(place.dli_fname, "libtiff");
}

UNSANITIZED static bool refused(size_t size, const void *caller)
{
    if (fault.kind != NO_MEMORY || fault.chances++ != fault.spared || is_exempt(size, caller))
        return false;
    errno = ENOMEM;
    return true;
}

#define REFUSED(size) refused(size, __builtin_return_address(0))

UNSANITIZED static __typeof__(free) *real_free(void)
{
    return REAL(free);
}

UNSANITIZED static void *counted(void *block)
{
    real_free(); /* before it is needed, since dlsym frees the text of its last error */
    fault.blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

UNSANITIZED void *malloc(size_t size)
{
    return REFUSED(size) ? NULL : counted(REAL(malloc)(size));
}

UNSANITIZED void *calloc(size_t count, size_t size)
{
    /* Before glibc 2.34, dlsym calls this, and can do without the memory. */
    static _Thread_local volatile bool entered;
    if (entered || REFUSED(count * size))
        return NULL;
    entered = true;
    void *block = REAL(calloc)(count, size);
    entered = false;
    return counted(block);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return REFUSED(size) ? NULL : counted(REAL(aligned_alloc)(alignment, size));
}

UNSANITIZED void *realloc(void *block, size_t size)
{
    if (REFUSED(size))
        return NULL;
    fault.blocks -= block != NULL;
    return counted(REAL(realloc)(block, size));
}

UNSANITIZED void free(void *block)
{
    fault.blocks -= block != NULL;
    real_free()(block);
}

/* AddressSanitizer's own versions of the next two would go round the functions above. */

void *reallocarray(void *block, size_t count, size_t size)
{
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? NULL : realloc(block, total);
}

char *strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
