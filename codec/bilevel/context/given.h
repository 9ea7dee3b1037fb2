/* The flow features of a given map, which is a fine orientation map that both sides hold.
 *
 * Such a map costs no bits, so its cells can be as small as a step, and it is worth telling the
 * network how the ridges bend as well as where they run. Each cell is described by its direction,
 * by the turn from that to each of twelve cells around it, and by the change of the direction to
 * each of the four nearest. A row of pixels gets a blend of the two nearest rows of those
 * descriptions. The format fixes the arithmetic. */
#ifndef RDZ_GIVEN_H
#define RDZ_GIVEN_H

#include "codec/bilevel/context/shape.h"

typedef struct {
    uint8_t values[RDZ_FLOW_FEATURES];
} rdz_given_cell;

/* Each row has an entry for each column of the map. A zeroed struct stands for no given map. */
typedef struct {
    const rdz_omap *map;
    int32_t upper_row;             /* of the map, which is -1 above the first row's centre */
    rdz_given_cell *upper, *lower; /* that row and the next */
    rdz_given_cell *blended;       /* for the current row of pixels; it holds all three */
} rdz_given_rows;

/* The map must outlast the rows. */
ridgez_status rdz_given_rows_create(rdz_given_rows *rows, const rdz_omap *map);
void rdz_given_rows_free(rdz_given_rows *rows);

/* Fills `blended`. Call it for each row of pixels in turn, from 0. */
void rdz_given_rows_blend(rdz_given_rows *rows, uint32_t y);

#endif
