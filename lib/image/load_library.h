/* Loads an optional library (libtiff, libjpeg, OpenJPEG) when the first file needs it.
 *
 * If they were linked as usual, loading these and the dozen libraries that they need would take
 * most of the time of every short run. libraries.m4 finds the soname of each. If there is none, the
 * library is static: it is then linked as usual, and this header is not used. */
#ifndef RDZ_LOAD_LIBRARY_H
#define RDZ_LOAD_LIBRARY_H

#include "lib/image/messages.h"

#include <dlfcn.h>

/* Call this before any function of the library. It may be called again, and from any thread. */
static inline ridgez_status rdz_load_library(const char *soname, const char *name,
                                             rdz_messages *messages)
{
    if (dlopen(soname, RTLD_NOW))
        return RIDGEZ_OK;
    return rdz_fail(messages, RIDGEZ_ERROR_UNSUPPORTED, "cannot load %s: %s", name, dlerror());
}

/* A pointer to a function of the loaded library. A call that bypasses this macro fails to link.
 * Each call site caches its pointer, because dlsym takes a lock that all threads share. */
#define RDZ_LOADED(soname, function)                                                               \
    ({                                                                                             \
        static _Thread_local __typeof__(function) *found;                                          \
        if (!found)                                                                                \
            found = (__typeof__(found))dlsym(dlopen(soname, RTLD_NOW), #function);                 \
        found;                                                                                     \
    })

#endif
