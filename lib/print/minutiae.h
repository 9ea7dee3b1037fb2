/* Minutiae: the points where a ridge ends or forks. */
#ifndef RDZ_MINUTIAE_H
#define RDZ_MINUTIAE_H

#include "lib/print/ridges.h"

enum {
    RDZ_MAX_MINUTIAE = 512 /* enough for a slap of four fingers */
};

typedef struct {
    rdz_point at;       /* in the map's window */
    uint8_t direction;  /* along the ridges, towards the side that has one more */
    float cosine, sine; /* of the direction */
    uint8_t quality;    /* on the scale of rdz_quality() */
    bool bifurcation;   /* or else an ending; a negative swaps the two types */
} rdz_minutia;

typedef struct rdz_minutiae {
    int count;
    rdz_minutia list[RDZ_MAX_MINUTIAE]; /* by falling quality */
} rdz_minutiae;

ridgez_status rdz_find_minutiae(const rdz_ridge_map *map, rdz_minutiae *minutiae);

#endif
