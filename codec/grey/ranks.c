/* Finds and codes the list of the samples that a page uses.
 *
 * The code is the lowest and the highest sample, and then a flag for each sample between. A GAP is
 * the distance from one listed sample to the next. Gaps tend to repeat, so each flag has one of two
 * contexts: whether or not its sample would repeat the last gap. */
#include "codec/grey/ranks.h"

#include "codec/coder/symbols.h"
#include "lib/learn/fixed.h"

#include <math.h>
#include <stdlib.h>

/* Makes an empty list. */
static bool allocate(grey_ranks *ranks, uint16_t maxval)
{
    *ranks = (grey_ranks){.sample_of = calloc(maxval + 1U, sizeof *ranks->sample_of),
                          .rank_of = calloc(maxval + 1U, sizeof *ranks->rank_of),
                          .top = -1};
    return ranks->sample_of && ranks->rank_of;
}

static void append(grey_ranks *ranks, uint32_t sample)
{
    ranks->top++;
    ranks->sample_of[ranks->top] = (uint16_t)sample;
}

static void fill_rank_of(grey_ranks *ranks, uint16_t maxval)
{
    int32_t rank = 0;
    for (int32_t sample = 0; sample <= maxval; sample++) {
        if (rank < ranks->top && ranks->sample_of[rank + 1] == sample)
            rank++;
        ranks->rank_of[sample] = (uint16_t)rank;
    }
}

/* Whether to leave the unused samples out of the list. In a small page of many bits, most samples
 * are missing by chance, and to name them costs more than it saves. So this weighs the bits of each
 * gap that is not a repeat against what the pixels beside it gain. */
static bool skipping_pays(const uint32_t *counts, uint32_t lowest, uint32_t highest)
{
    double saved_bits = 0;
    uint32_t last_used = lowest;
    uint32_t last_gap = 1;
    for (uint32_t sample = lowest + 1; sample <= highest; sample++) {
        if (!counts[sample])
            continue;
        const uint32_t gap = sample - last_used;
        const double gain = counts[sample] * log2(gap);
        const double cost = gap == last_gap ? 0 : log2(gap) + M_LOG2E;
        saved_bits += gain - cost;
        last_used = sample;
        last_gap = gap;
    }
    return saved_bits > 0;
}

/* False if a sample exceeds the maxval. */
static bool count_samples(const ridgez_raster *raster, uint32_t *counts)
{
    const size_t pixels = (size_t)raster->width * raster->height;
    for (size_t i = 0; i < pixels; i++) {
        if (raster->samples[i] > raster->maxval)
            return false;
        counts[raster->samples[i]]++;
    }
    return true;
}

static void list_samples(grey_ranks *ranks, const uint32_t *counts, uint16_t maxval)
{
    uint32_t lowest = 0;
    uint32_t highest = maxval;
    while (lowest < highest && !counts[lowest])
        lowest++;
    while (lowest < highest && !counts[highest])
        highest--;
    const bool skipping = skipping_pays(counts, lowest, highest);
    for (uint32_t sample = lowest; sample <= highest; sample++)
        if (counts[sample] || !skipping)
            append(ranks, sample);
    fill_rank_of(ranks, maxval);
}

ridgez_status rdz_grey_ranks_find(grey_ranks *ranks, const ridgez_raster *raster)
{
    if (!allocate(ranks, raster->maxval))
        return RIDGEZ_ERROR_MEMORY;
    uint32_t *counts = calloc(raster->maxval + 1U, sizeof *counts);
    if (!counts)
        return RIDGEZ_ERROR_MEMORY;
    const bool is_valid = count_samples(raster, counts);
    if (is_valid)
        list_samples(ranks, counts, raster->maxval);
    free(counts);
    return is_valid ? RIDGEZ_OK : RIDGEZ_ERROR_ARGUMENT;
}

static bool is_listed(const grey_ranks *ranks, uint32_t sample)
{
    return ranks->sample_of[ranks->rank_of[sample]] == sample;
}

ridgez_status rdz_grey_ranks_code(rdz_coder *coder, grey_ranks *ranks, uint16_t maxval)
{
    const bool decoding = !coder->writer;
    if (decoding && !allocate(ranks, maxval))
        return RIDGEZ_ERROR_MEMORY;

    const unsigned sample_bits = (unsigned)learn_bit_length(maxval);
    uint32_t lowest = decoding ? 0 : ranks->sample_of[0];
    uint32_t highest = decoding ? 0 : ranks->sample_of[ranks->top];
    lowest = rdz_code_bits(coder, lowest, sample_bits);
    highest = rdz_code_bits(coder, highest, sample_bits);
    if (lowest > highest || highest > maxval)
        return RIDGEZ_ERROR_DAMAGED;
    if (decoding)
        append(ranks, lowest);

    rdz_flag flags[2] = {{{0}}};
    uint32_t last_listed = lowest;
    uint32_t last_gap = 1;
    for (uint32_t sample = lowest + 1; sample <= highest; sample++) {
        const uint32_t gap = sample - last_listed;
        bool listed = true; /* the highest needs no flag */
        if (sample < highest)
            listed = rdz_code_flag(coder, &flags[gap == last_gap], is_listed(ranks, sample));
        if (!listed)
            continue;
        if (decoding)
            append(ranks, sample);
        last_listed = sample;
        last_gap = gap;
    }
    if (decoding)
        fill_rank_of(ranks, maxval);
    return RIDGEZ_OK;
}

void rdz_grey_ranks_free(grey_ranks *ranks)
{
    free(ranks->sample_of);
    free(ranks->rank_of);
    *ranks = (grey_ranks){0};
}
