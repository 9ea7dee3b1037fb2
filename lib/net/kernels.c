/* Chooses the kernels for this CPU. */
#include "lib/net/kernels.h"

#include <stdbool.h>
#include <string.h>

const rdz_kernels *rdz_kernels_find(const char *name)
{
    bool any = !name || !*name;
#ifdef HAVE_X86
    if ((any || strcmp(name, "avx2") == 0) && __builtin_cpu_supports("avx2"))
        return &rdz_kernels_avx2;
#endif
    return any || strcmp(name, "c") == 0 ? &rdz_kernels_c : NULL;
}
