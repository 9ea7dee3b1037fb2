/* What Yankov et al. published: their figures (published.c), and their formula for capacity. */
#ifndef STUDY_PUBLISHED_H
#define STUDY_PUBLISHED_H

#include <math.h>

/* ---- The figures, in bit/pixel of the overlap. */

typedef struct {
    const char *name, *sensor;
    double entropy, rigid, searched; /* H(X), and MI without and with the search */
    const char *year, *database;     /* what tells an FVC set's name; NULL for the others */
} published_set;

/* It ends with one that has no name. */
extern const published_set published_sets[];

/* The FVC database that a name or a path speaks of, such as "FVC2002/Dbs/DB3_B", or NULL. */
const published_set *published_find(const char *text);

/* ---- Identification capacity: an overlap of A pixels tells apart about 2^(A x MI) fingers. */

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
