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

/* ---- Identification capacity. In the paper, an overlap of A pixels tells apart about 2^(A x MI)
 * fingers. But a matcher must also find the pose, and each pose that it may pick gives a stranger
 * one more chance. So the pose's bits come off the capacity here. */

#define PAPER_POPULATION 1.07e11 /* everyone who ever lived */
#define USUAL_POSE_BITS 60       /* the median that streams spend on the pose of a small probe */

/* The base-2 logarithm of the fingers that it tells apart, which is never below 0. */
static inline double capacity_bits(double mi, double pixels, double pose_bits)
{
    double bits = mi * pixels - pose_bits;
    return bits < 0 ? 0 : bits;
}

/* INFINITY if there is no information. */
static inline double capacity_pixels(double mi, double population, double pose_bits)
{
    return mi <= 0 ? INFINITY : (log2(population) + pose_bits) / mi;
}

#endif
