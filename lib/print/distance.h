/* Chamfer distance transforms on a grid of bytes. */
#ifndef RDZ_DISTANCE_H
#define RDZ_DISTANCE_H

#include <stdint.h>

enum {
    RDZ_DISTANCE_STRAIGHT = 3, /* the length of a step to a side neighbour */
    RDZ_DISTANCE_DIAGONAL = 4,
    RDZ_DISTANCE_FAR = 255
};

/* Sources are 0 and other cells RDZ_DISTANCE_FAR. Each cell becomes its distance to the nearest
 * source; `outside` is the value of the cells around the grid. */
void rdz_distance_transform(uint8_t *cells, int width, int height, int outside);

#endif
