/* For tests that compare this CPU's kernel with the plain C one. */
#ifndef TESTS_SUPPORT_KERNELS_H
#define TESTS_SUPPORT_KERNELS_H

#include "lib/base/cpu.h"

#include <criterion/criterion.h>

/* Skips the test where both sides would be plain C, and so could not differ. */
static inline void need_a_vector_kernel(void)
{
    rdz_cpu fastest;
    if (!rdz_cpu_find(NULL, &fastest) || fastest == RDZ_CPU_C)
        cr_skip_test("this CPU has no kernel but the plain C one");
}

#endif
