/* Linking the prints whose landmarks agree. near_copies.h has the algorithm. */
#include "codec/archive/plan/near_copies.h"

#include <stdlib.h>
#include <string.h>

enum {
    CELLS_PER_PRINT = 2 /* so that the table is at most half full */
};

/* The last print that had this landmark. The cell is free if the hash is 0. */
typedef struct {
    uint32_t hash;
    uint32_t print;
} cell;

bool rdz_may_be_near_copies(const rdz_member *x, const rdz_member *y, rdz_shift *shift)
{
    return x->analysis->kind == y->analysis->kind &&
           rdz_landmarks_agree(&x->analysis->landmarks, &y->analysis->landmarks, shift);
}

/* Returns the cell that has the hash, or else the free one where it belongs. */
static cell *find_cell(cell *table, size_t size, uint32_t hash)
{
    /* All the hashes of one slot leave the same remainder, so only the quotient tells them apart.
     */
    size_t place = hash / RDZ_LANDMARKS % size;
    while (table[place].hash && table[place].hash != hash)
        place = (place + 1) % size;
    return &table[place];
}

ridgez_status rdz_link_near_copies(const rdz_members *prints, rdz_pair_handler *handler,
                                   void *context)
{
    const size_t size = CELLS_PER_PRINT * prints->count;
    cell *table = calloc(size, sizeof *table);
    if (!table)
        return RIDGEZ_ERROR_MEMORY;
    for (unsigned slot = 0; slot < RDZ_LANDMARKS; slot++) {
        memset(table, 0, size * sizeof *table);
        for (size_t i = 0; i < prints->count; i++) {
            const uint32_t hash = prints->at[i]->analysis->landmarks.at[slot].hash;
            if (!hash)
                continue;
            cell *last = find_cell(table, size, hash);
            rdz_shift shift;
            if (last->hash &&
                rdz_may_be_near_copies(prints->at[i], prints->at[last->print], &shift))
                handler(context, last->print, i);
            *last = (cell){hash, (uint32_t)i};
        }
    }
    free(table);
    return RIDGEZ_OK;
}
