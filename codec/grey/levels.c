/* Finds and codes the samples that a page uses. */
#include "codec/grey/levels.h"

#include "codec/coder/symbols.h"
#include "codec/grey/curves.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEW_LEVELS = 64 /* below which a distribution's own shape is worth learning */
};

#define CHANCE_LOSS 0.2   /* nats a level that counting alone gives */
#define UNEVEN_LOSS 0.003 /* nats a pixel */

static bool allocate(grey_levels *levels, uint16_t maxval)
{
    *levels = (grey_levels){.samples = calloc(maxval + 1U, sizeof *levels->samples),
                            .levels = calloc(maxval + 1U, sizeof *levels->levels),
                            .top = -1};
    return levels->samples && levels->levels;
}

static void append(grey_levels *levels, uint32_t sample)
{
    levels->samples[++levels->top] = (uint16_t)sample;
}

static void index_levels(grey_levels *levels, uint16_t maxval)
{
    for (int32_t sample = 0, level = 0; sample <= maxval; sample++) {
        level += level < levels->top && levels->samples[level + 1] == sample;
        levels->levels[sample] = (uint16_t)level;
    }
}

/* In a small, deep image most samples are missing by chance, and to name them costs more than it
 * saves. So the bits of an irregular gap are weighed against what the pixels beside it gain. */
static bool skipping_pays(const uint32_t *counts, uint32_t lowest, uint32_t highest)
{
    double saving = 0;
    for (uint32_t sample = lowest + 1, gap = 1, last_gap = 1; sample <= highest; sample++, gap++)
        if (counts[sample]) {
            saving += counts[sample] * log2(gap) - (gap == last_gap ? 0 : log2(gap) + M_LOG2E);
            last_gap = gap;
            gap = 0;
        }
    return saving > 0;
}

/* Estimates what a smooth distribution would lose, from each count and those on either side. The
 * highest and lowest level hold whatever was clipped, and are left out. */
static bool is_uneven(const grey_levels *levels, const uint32_t *counts)
{
    double loss = 0, pixels = 0;
    for (int32_t level = 2; level + 1 < levels->top; level++) {
        const uint16_t *sample = levels->samples + level;
        double count = counts[*sample] + 0.5;
        double smooth = (counts[sample[-1]] + 2 * count + counts[sample[1]] + 1) / 4;
        loss += count * log(count / smooth) - count + smooth - CHANCE_LOSS;
        pixels += count;
    }
    return levels->top < FEW_LEVELS || loss > UNEVEN_LOSS * pixels;
}

ridgez_status rdz_grey_levels_find(grey_levels *levels, const ridgez_raster *raster)
{
    uint32_t *counts = calloc(raster->maxval + 1U, sizeof *counts);
    ridgez_status status =
        allocate(levels, raster->maxval) && counts ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; !status && i < (size_t)raster->width * raster->height; i++)
        if (raster->samples[i] <= raster->maxval)
            counts[raster->samples[i]]++;
        else
            status = RIDGEZ_ERROR_ARGUMENT;
    if (!status) {
        uint32_t lowest = 0, highest = raster->maxval;
        while (lowest < highest && !counts[lowest])
            lowest++;
        while (lowest < highest && !counts[highest])
            highest--;
        bool skipping = skipping_pays(counts, lowest, highest);
        for (uint32_t sample = lowest; sample <= highest; sample++)
            if (counts[sample] || !skipping)
                append(levels, sample);
        index_levels(levels, raster->maxval);
        levels->uneven = is_uneven(levels, counts);
    }
    free(counts);
    return status;
}

/* The lowest and highest sample, then a flag for each between, which knows whether the gap so far
 * is that before the last level. */
ridgez_status rdz_grey_levels_code(rdz_coder *coder, grey_levels *levels, uint16_t maxval)
{
    const bool decoding = !coder->writer;
    const unsigned bits = (unsigned)grey_bit_length(maxval);
    if (decoding && !allocate(levels, maxval))
        return RIDGEZ_ERROR_MEMORY;
    uint32_t lowest = rdz_code_bits(coder, levels->samples[0], bits);
    uint32_t highest = rdz_code_bits(coder, decoding ? 0 : levels->samples[levels->top], bits);
    if (lowest > highest || highest > maxval)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_flag flags[2] = {{{0}}};
    for (uint32_t sample = lowest, gap = 1, last_gap = 1; sample <= highest; sample++, gap++) {
        bool used = levels->samples[levels->levels[sample]] == sample;
        if (sample > lowest && sample < highest &&
            !rdz_code_flag(coder, &flags[gap == last_gap], used))
            continue;
        if (decoding)
            append(levels, sample);
        last_gap = gap;
        gap = 0;
    }
    if (decoding)
        index_levels(levels, maxval);
    return RIDGEZ_OK;
}

void rdz_grey_levels_free(grey_levels *levels)
{
    free(levels->samples);
    free(levels->levels);
    *levels = (grey_levels){0};
}
