/* Minutiae: the points where a ridge ends or forks, and the neighbourhood of each. */
#ifndef RDZ_MINUTIAE_H
#define RDZ_MINUTIAE_H

#include "lib/base/vectorized.h"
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

/* neighbourhood.c: the neighbourhood of a minutia: the ridge flow on three rings around it, and its
 * nearest fellow minutiae. Both are stated relative to the minutia's own position and direction, so
 * they stay the same when the print shifts or turns. That lets a minutia be recognized in a mate
 * before anything is known of the pose, except the scale. */

enum {
    RDZ_FLOW_PROBES = 48,
    RDZ_PROBE_QUALITY = 64,          /* qualities are scaled to under this, for 16-bit products */
    RDZ_NEAREST_MINUTIAE = RDZ_LANES /* they fill one vector */
};

typedef struct {
    int16_t flow[RDZ_FLOW_PROBES]; /* the direction of the ridges */
    int16_t quality[RDZ_FLOW_PROBES];
    /* The nearest comes first. If there are too few, the rest are zero and match nothing. */
    struct {
        float x[RDZ_NEAREST_MINUTIAE], y[RDZ_NEAREST_MINUTIAE]; /* x is along `direction` */
        float cosine[RDZ_NEAREST_MINUTIAE], sine[RDZ_NEAREST_MINUTIAE];
    } nearest;
    uint8_t direction; /* of the minutia itself, in the scaled print */
} rdz_minutia_neighbourhood;

/* Describes each minutia's neighbourhood as it would be if the print were scaled by `scale` along
 * each axis. Returns an array for the caller to free, or NULL if memory ran out. */
rdz_minutia_neighbourhood *
rdz_minutia_neighbourhoods(const rdz_ridge_map *map, const rdz_minutiae *minutiae, rdz_point scale);

#endif
