/* Identification capacity: an overlap of A pixels tells apart about 2^(A x MI) fingers. */
#ifndef STUDY_CAPACITY_H
#define STUDY_CAPACITY_H

#include <math.h>

#define PAPER_POPULATION 1.07e11 /* everyone who ever lived */

/* The base-2 logarithm of the fingers that it tells apart. An estimate of MI may fall below 0, but
 * no capacity can. */
static inline double capacity_bits(double mi, double pixels)
{
    return mi < 0 ? 0 : mi * pixels;
}

/* INFINITY if there is no information. */
static inline double capacity_pixels(double mi, double population)
{
    return mi <= 0 ? INFINITY : log2(population) / mi;
}

#endif
