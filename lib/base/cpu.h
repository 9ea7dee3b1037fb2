/* The choice of CPU kernels.
 *
 * Each codec has its inner loop in plain C, which defines the format, and again for each vector
 * instruction set. All give the same bytes. A codec keeps its kernels in a table that rdz_cpu
 * indexes, and this file alone decides which entry runs. */
#ifndef RDZ_CPU_H
#define RDZ_CPU_H

#include <ridgez_types.h>

typedef enum {
    RDZ_CPU_C,
    RDZ_CPU_AVX2, /* with BMI and BMI2; built only if HAVE_X86 */
    RDZ_CPU_NEON, /* built only if HAVE_ARM64 */
    RDZ_CPU_COUNT
} rdz_cpu;

/* Finds the kernels named "c", "avx2" or "neon", or the fastest if the name is NULL or empty. False
 * if this build or this CPU lacks them. */
bool rdz_cpu_find(const char *name, rdz_cpu *cpu);

/* The same for the name in the environment variable RIDGEZ_CPU; it fails with RIDGEZ_ERROR_CPU. */
ridgez_status rdz_cpu_choose(rdz_cpu *cpu);

#endif
