/* The loop over a row, compiled for each instruction set. All give the bytes of the plain C one. */
#ifndef RDZ_KERNELS_H
#define RDZ_KERNELS_H

struct rdz_pass;

/* Codes the pixels of the walk's row, and moves on to the next. */
typedef void rdz_kernel(struct rdz_pass *pass);

rdz_kernel rdz_kernel_c, rdz_kernel_avx2, rdz_kernel_neon;

/* The kernel of that name, or the fastest for a null or empty name; NULL if it cannot run. */
rdz_kernel *rdz_kernel_find(const char *name);

#endif
