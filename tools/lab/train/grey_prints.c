/* The prints that the grey models train on. */
#include "tools/lab/train/grey_prints.h"

#include "codec/grey/levels.h"
#include "lib/align/align.h"

#include <stdlib.h>

enum {
    MATE_EVERY = 2 /* aligning takes longer than training on a print */
};

static size_t pixels_of(const ridgez_raster *raster)
{
    return (size_t)raster->width * raster->height;
}

/* Leaves the mate NULL if the two do not align. */
static ridgez_status warp_mate(const ridgez_image *x, const ridgez_image *y, uint16_t **mate)
{
    ridgez_print *prints[2] = {NULL, NULL};
    ridgez_alignment alignment = {0};
    rdz_warp warp;
    ridgez_status status = ridgez_print_create(x, &prints[0]);
    if (!status)
        status = ridgez_print_create(y, &prints[1]);
    if (!status)
        status = ridgez_align(prints[0], prints[1], NULL, &alignment);
    if (!status && alignment.aligned)
        status = rdz_alignment_warp(prints[0], prints[1], &alignment, &warp);
    if (!status && alignment.aligned) {
        const ridgez_raster *size = &x->raster;
        *mate = calloc(pixels_of(size), sizeof **mate);
        status = *mate ? rdz_warp_apply_raster(&warp, &y->raster, size->width, size->height, *mate,
                                               size->width)
                       : RIDGEZ_ERROR_MEMORY;
    }
    ridgez_print_free(prints[0]);
    ridgez_print_free(prints[1]);
    return status;
}

static ridgez_status prepare_print(grey_print *print, const ridgez_image *page,
                                   const ridgez_image *mate)
{
    const ridgez_raster *raster = &page->raster;
    grey_levels levels;
    ridgez_status status = rdz_grey_levels_find(&levels, raster);
    print->levels = (ridgez_raster){raster->width, raster->height, (uint16_t)rdz_max(levels.top, 1),
                                    calloc(pixels_of(raster), sizeof *raster->samples)};
    if (!status && !print->levels.samples)
        status = RIDGEZ_ERROR_MEMORY;
    if (!status && mate && mate->raster.maxval == raster->maxval)
        status = warp_mate(page, mate, &print->mate);
    for (size_t i = 0; !status && i < pixels_of(raster); i++) {
        print->levels.samples[i] = levels.levels[raster->samples[i]];
        if (print->mate)
            print->mate[i] = levels.levels[print->mate[i]];
    }
    rdz_grey_levels_free(&levels);
    return status;
}

ridgez_status grey_prints_prepare(grey_prints *prints, const collection *set)
{
    *prints = (grey_prints){.prints = calloc(set->count, sizeof *prints->prints)};
    ridgez_status status = prints->prints ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; !status && i < set->count; i++) {
        const print_entry *entry = &set->entries[i], *next = i + 1 < set->count ? entry + 1 : NULL;
        if (entry->held_out)
            continue;
        bool mated = i % MATE_EVERY == 0 && next && prints_are_mates(entry, next);
        grey_print *print = &prints->prints[prints->count++];
        status = prepare_print(print, &entry->image, mated ? &next->image : NULL);
        prints->mate_count += print->mate != NULL;
    }
    return status;
}

void grey_prints_free(grey_prints *prints)
{
    for (size_t i = 0; i < prints->count; i++) {
        free(prints->prints[i].levels.samples);
        free(prints->prints[i].mate);
    }
    free(prints->prints);
    *prints = (grey_prints){0};
}
