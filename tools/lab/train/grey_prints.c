/* Prepares a collection for training the grey models. */
#include "tools/lab/train/grey.h"

#include "codec/grey/ranks.h"
#include "lib/align/align.h"
#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    /* One print in so many gets a reference, since aligning takes longer than training on it. */
    REFERENCE_INTERVAL = 2
};

static size_t pixels_of(const ridgez_raster *raster)
{
    return (size_t)raster->width * raster->height;
}

static ridgez_status find_warp(const ridgez_image *page, const ridgez_image *mate, bool *aligned,
                               rdz_warp *warp)
{
    ridgez_print *page_print = NULL;
    ridgez_print *mate_print = NULL;
    ridgez_alignment alignment = {0};
    ridgez_status status = ridgez_print_create(page, &page_print);
    if (!status)
        status = ridgez_print_create(mate, &mate_print);
    if (!status)
        status = ridgez_align(page_print, mate_print, NULL, &alignment);
    if (!status && alignment.aligned)
        status = rdz_alignment_warp(page_print, mate_print, &alignment, warp);
    *aligned = alignment.aligned;
    ridgez_print_free(page_print);
    ridgez_print_free(mate_print);
    return status;
}

/* Gives the mate's samples as the page sees them. Leaves `warped` NULL if the two do not align. */
static ridgez_status warp_mate(const ridgez_image *page, const ridgez_image *mate,
                               uint16_t **warped)
{
    bool aligned;
    rdz_warp warp;
    ridgez_status status = find_warp(page, mate, &aligned, &warp);
    if (status || !aligned)
        return status;
    const ridgez_raster *raster = &page->raster;
    *warped = calloc(pixels_of(raster), sizeof **warped);
    if (!*warped)
        return RIDGEZ_ERROR_MEMORY;
    return rdz_warp_apply_raster(&warp, &mate->raster, raster->width, raster->height, *warped,
                                 raster->width);
}

/* `mate` may be NULL. */
static ridgez_status prepare_print(grey_print *print, const ridgez_image *page,
                                   const ridgez_image *mate)
{
    const ridgez_raster *raster = &page->raster;
    print->ranks = (ridgez_raster){.width = raster->width,
                                   .height = raster->height,
                                   .samples = calloc(pixels_of(raster), sizeof *raster->samples)};
    if (!print->ranks.samples)
        return RIDGEZ_ERROR_MEMORY;

    grey_ranks ranks;
    ridgez_status status = rdz_grey_ranks_find(&ranks, raster);
    if (!status && mate && mate->raster.maxval == raster->maxval)
        status = warp_mate(page, mate, &print->reference);
    if (!status) {
        print->ranks.maxval = (uint16_t)rdz_max(ranks.top, 1); /* a walk needs two ranks */
        for (size_t i = 0; i < pixels_of(raster); i++) {
            print->ranks.samples[i] = ranks.rank_of[raster->samples[i]];
            if (print->reference)
                print->reference[i] = ranks.rank_of[print->reference[i]];
        }
    }
    rdz_grey_ranks_free(&ranks);
    return status;
}

/* The mate to try as the reference of entry i, or NULL. */
static const ridgez_image *choose_mate(const collection *set, size_t i)
{
    if (i % REFERENCE_INTERVAL != 0 || i + 1 == set->count)
        return NULL;
    const print_entry *next = &set->entries[i + 1];
    return prints_are_mates(&set->entries[i], next) ? &next->image : NULL;
}

ridgez_status grey_prints_prepare(grey_prints *prints, const collection *set)
{
    *prints = (grey_prints){.prints = calloc(set->count, sizeof *prints->prints)};
    if (!prints->prints)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < set->count; i++) {
        if (set->entries[i].held_out)
            continue;
        grey_print *print = &prints->prints[prints->count];
        prints->count++;
        ridgez_status status = prepare_print(print, &set->entries[i].image, choose_mate(set, i));
        if (status)
            return status;
        if (print->reference)
            prints->reference_count++;
    }
    return RIDGEZ_OK;
}

void grey_prints_free(grey_prints *prints)
{
    for (size_t i = 0; i < prints->count; i++) {
        free(prints->prints[i].ranks.samples);
        free(prints->prints[i].reference);
    }
    free(prints->prints);
    *prints = (grey_prints){0};
}
