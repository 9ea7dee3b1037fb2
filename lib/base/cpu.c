/* Finds out which kernels this CPU can run. */
#include "lib/base/cpu.h"

#include "lib/base/integer.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    rdz_cpu cpu;
} fastest_first[] = {{"avx2", RDZ_CPU_AVX2}, {"neon", RDZ_CPU_NEON}, {"c", RDZ_CPU_C}};

static bool runs_here(rdz_cpu cpu)
{
#ifdef HAVE_X86
    if (cpu == RDZ_CPU_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2");
#endif
#ifdef HAVE_ARM64
    if (cpu == RDZ_CPU_NEON) /* every 64-bit ARM has it */
        return true;
#endif
    return cpu == RDZ_CPU_C;
}

bool rdz_cpu_find(const char *name, rdz_cpu *cpu)
{
    const bool any = !name || !*name;
    for (size_t i = 0; i < RDZ_COUNT(fastest_first); i++) {
        const bool is_wanted = any || strcmp(name, fastest_first[i].name) == 0;
        if (is_wanted && runs_here(fastest_first[i].cpu)) {
            *cpu = fastest_first[i].cpu;
            return true;
        }
    }
    return false;
}

ridgez_status rdz_cpu_choose(rdz_cpu *cpu)
{
    return rdz_cpu_find(getenv("RIDGEZ_CPU"), cpu) ? RIDGEZ_OK : RIDGEZ_ERROR_CPU;
}
