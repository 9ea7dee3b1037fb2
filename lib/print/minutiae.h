/* The places where a ridge ends or forks. */
#ifndef RDZ_MINUTIAE_H
#define RDZ_MINUTIAE_H

#include "lib/print/ridges.h"

enum {
    RDZ_MAX_MINUTIAE = 512 /* enough for a slap of four fingers */
};

typedef struct {
    float x, y;         /* in the map's window */
    uint8_t direction;  /* along the ridges, towards the side that has one more */
    float cosine, sine; /* of the direction */
    uint8_t quality;
    bool bifurcation; /* or else an ending; in a negative, each is the other */
} rdz_minutia;

typedef struct {
    int count;
    rdz_minutia at[RDZ_MAX_MINUTIAE]; /* the surest first */
} rdz_minutiae;

ridgez_status rdz_find_minutiae(const rdz_ridge_map *map, rdz_minutiae *minutiae);

#endif
