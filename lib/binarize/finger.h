/* The part of a grey picture that shows a finger. */
#ifndef RDZ_FINGER_H
#define RDZ_FINGER_H

#include "lib/print/flow.h"

typedef struct {
    const rdz_plane *grey;
    float scale;      /* the resolution over 500 ppi */
    rdz_plane relief; /* the grey less its local mean */
    rdz_flow flow;
} rdz_grey_print;

/* Makes a plane of the print's size that is above one half on the finger. */
ridgez_status rdz_find_finger(const rdz_grey_print *print, rdz_plane *mask);

#endif
