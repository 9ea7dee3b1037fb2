/* Chooses the kernel for this CPU. */
#include "codec/bilevel/kernel/kernels.h"

#include <stdbool.h>
#include <string.h>

static bool wanted(const char *name, const char *kernel)
{
    return !name || !*name || strcmp(name, kernel) == 0;
}

rdz_kernel *rdz_kernel_find(const char *name)
{
#ifdef HAVE_X86
    if (wanted(name, "avx2") && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return rdz_kernel_avx2;
#endif
#ifdef HAVE_ARM64
    if (wanted(name, "neon"))
        return rdz_kernel_neon;
#endif
    return wanted(name, "c") ? rdz_kernel_c : NULL;
}
