/* Linking the prints whose landmarks agree. near_copies.h has the algorithm. */
#include "codec/archive/plan/near_copies.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Images that have half their detail in common nearly always share the first number of
     * landmarks. Those with a tenth in common seldom do. */
    LEAST_MATCHES = 6,
    STRONG_MATCHES = RDZ_LANDMARKS / 2,

    CELLS_PER_PRINT = 2 /* so that the table is at most half full */
};

/* The last print that had this landmark. The cell is free if the hash is 0. */
typedef struct {
    uint32_t hash;
    uint32_t print;
} cell;

typedef struct {
    const rdz_members *prints;
    rdz_pair_handler *handler;
    void *context;
    cell *table;
    size_t size;
} linking;

static unsigned count_matches(const rdz_analysis *x, const rdz_analysis *y, rdz_shift *shift)
{
    return x->kind == y->kind ? rdz_match_landmarks(&x->landmarks, &y->landmarks, shift) : 0;
}

bool rdz_may_be_near_copies(const rdz_member *x, const rdz_member *y, rdz_shift *shift)
{
    return count_matches(x->analysis, y->analysis, shift) >= LEAST_MATCHES;
}

/* Returns the cell that has the hash, or else the free one where it belongs. */
static cell *find_cell(const linking *links, uint32_t hash)
{
    /* The hashes of one slot all leave the same remainder, so only the quotient is of use. */
    size_t place = hash / RDZ_LANDMARKS % links->size;
    while (links->table[place].hash && links->table[place].hash != hash)
        place = (place + 1) % links->size;
    return &links->table[place];
}

static void link_by_slot(const linking *links, unsigned slot, unsigned least_matches)
{
    rdz_member *const *prints = links->prints->at;
    memset(links->table, 0, links->size * sizeof *links->table);
    for (size_t i = 0; i < links->prints->count; i++) {
        const rdz_analysis *own = prints[i]->analysis;
        const uint32_t hash = own->landmarks.at[slot].hash;
        if (!hash)
            continue;
        cell *last = find_cell(links, hash);
        rdz_shift shift;
        if (last->hash &&
            count_matches(own, prints[last->print]->analysis, &shift) >= least_matches)
            links->handler(links->context, last->print, i);
        *last = (cell){hash, (uint32_t)i};
    }
}

ridgez_status rdz_link_near_copies(const rdz_members *prints, rdz_pair_handler *handler,
                                   void *context)
{
    const size_t size = CELLS_PER_PRINT * prints->count;
    const linking links = {prints, handler, context, calloc(size, sizeof(cell)), size};
    if (!links.table)
        return RIDGEZ_ERROR_MEMORY;
    for (unsigned slot = 0; slot < RDZ_LANDMARKS; slot++)
        link_by_slot(&links, slot, STRONG_MATCHES);
    for (unsigned slot = 0; slot < RDZ_LANDMARKS; slot++)
        link_by_slot(&links, slot, LEAST_MATCHES);
    free(links.table);
    return RIDGEZ_OK;
}
