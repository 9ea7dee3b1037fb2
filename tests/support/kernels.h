/* For tests that compare this CPU's kernel with the plain C one. */
#ifndef TESTS_SUPPORT_KERNELS_H
#define TESTS_SUPPORT_KERNELS_H

#include "codec/bilevel/kernel/kernels.h"

#include <criterion/criterion.h>

/* Skips the test where both sides would be plain C, and so could not differ. */
static inline void need_a_vector_kernel(void)
{
    if (rdz_kernel_find(NULL) == rdz_kernel_c)
        cr_skip_test("this CPU has no kernel but the plain C one");
}

#endif
