/* An optional library, loaded at the first file that needs it. Linked as usual, these and the dozen
 * that they need would take most of the time of every short run. Where configure finds no soname,
 * the library is static, and is linked after all. */
#ifndef RDZ_LIBRARY_H
#define RDZ_LIBRARY_H

#include "lib/image/remark.h"

#include <dlfcn.h>

/* Call it before any function of the library. It may be called again, and from any thread. */
static inline ridgez_status rdz_load_library(const char *soname, const char *name,
                                             rdz_remark *remark)
{
    if (dlopen(soname, RTLD_NOW))
        return RIDGEZ_OK;
    return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED, "cannot load %s: %s", name, dlerror());
}

/* Stands for a function of the library; one that is called without it fails to link. Each place of
 * call remembers its function, since dlsym takes a lock that all threads share. */
#define RDZ_LOADED(soname, function)                                                               \
    ({                                                                                             \
        static _Thread_local __typeof__(function) *found;                                          \
        found ? found : (found = (__typeof__(found))dlsym(dlopen(soname, RTLD_NOW), #function));   \
    })

#endif
