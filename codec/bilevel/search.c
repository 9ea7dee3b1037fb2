/* The encoder's search for a small payload.
 *
 * Trying every combination of choices would multiply the time. So the polarity and the map are
 * chosen on a sample of the page, and a print is coded whole only once. Only a picture on which the
 * network does poorly is coded a second time, with its own statistics. The format fixes none of
 * this. */
#include "codec/bilevel/payload.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/print/omap.h"

enum {
    /* A sample is a strip across the middle: a sixteenth of the page, or at least so many rows. */
    SAMPLE_SHARE = 16,
    POLARITY_ROWS = 24,
    MAP_ROWS = 1 << RDZ_OMAP_COARSEST,
    MAP_SIZES = RDZ_OMAP_COARSEST - RDZ_OMAP_FINEST + 1,

    /* The network does poorly if it takes over this share of the bytes that counts are estimated to
     * take. On prints it takes 55 to 90 percent, and the fast level's a little more. */
    POOR_PERCENT = 95,
    POOR_FAST_PERCENT = 98,
    SLACK_BYTES = 16, /* allowed beyond that, or every blank page would be coded twice */
    /* Statistics are slower to decode, so they must save a hundredth. */
    LEAST_SAVING_SHARE = 100
};

typedef struct {
    ridgez_bitmap rows;
    uint32_t top; /* the first of them in the page */
} page_sample;

static page_sample sample_of(const ridgez_bitmap *bitmap, int32_t least_rows)
{
    const int32_t height = (int32_t)bitmap->height;
    const int32_t wanted_rows = rdz_max(least_rows, height / SAMPLE_SHARE);
    ridgez_bitmap rows = *bitmap;
    rows.height = (uint32_t)rdz_min(height, wanted_rows);
    const uint32_t top = (bitmap->height - rows.height) / 2;
    rows.bits = rdz_bitmap_row(bitmap, top);
    return (page_sample){rows, top};
}

/* Sets `best` to the candidate that codes the sample smallest. The first wins a tie. */
static ridgez_status pick_smallest(const rdz_bilevel_setup *setup, page_sample sample,
                                   const rdz_bilevel_choices *candidates, size_t count,
                                   rdz_bilevel_choices *best)
{
    *best = candidates[0];
    if (count == 1)
        return RIDGEZ_OK;
    rdz_bilevel_setup for_sample = *setup;
    for_sample.monitor = NULL;
    rdz_omap given_map;
    if (setup->given_map) {
        given_map =
            rdz_given_map_rows(setup->given_map, sample.top, sample.top + sample.rows.height);
        for_sample.given_map = &given_map;
    }
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        ridgez_buffer code;
        ridgez_status status =
            rdz_bilevel_encode(&for_sample, &sample.rows, &candidates[i], &code, NULL);
        if (status)
            return status;
        if (code.size < least) {
            least = code.size;
            *best = candidates[i];
        }
        ridgez_buffer_free(&code);
    }
    return RIDGEZ_OK;
}

/* Light ridges come on a dark ground, or fill the picture to its border. In both cases over a third
 * of the border is ink. */
static bool may_be_inverted(const ridgez_bitmap *bitmap)
{
    const uint32_t width = bitmap->width;
    const uint32_t height = bitmap->height;
    uint32_t ink = 0;
    for (uint32_t x = 0; x < width; x++)
        ink += (uint32_t)ridgez_bitmap_get(bitmap, x, 0) + ridgez_bitmap_get(bitmap, x, height - 1);
    for (uint32_t y = 0; y < height; y++)
        ink += (uint32_t)ridgez_bitmap_get(bitmap, 0, y) + ridgez_bitmap_get(bitmap, width - 1, y);
    const uint32_t border = 2 * (width + height);
    return 3 * ink > border;
}

static ridgez_status choose_polarity(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                     rdz_bilevel_choices *choices)
{
    if (!may_be_inverted(bitmap))
        return RIDGEZ_OK;
    /* The inverted one is first so that it wins a tie: its flag weighs too much in a sample. */
    rdz_bilevel_choices candidates[] = {*choices, *choices};
    candidates[0].inverted = true;
    return pick_smallest(setup, sample_of(bitmap, POLARITY_ROWS), candidates, RDZ_COUNT(candidates),
                         choices);
}

static ridgez_status choose_map(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                ridgez_omap omap, rdz_bilevel_choices *choices)
{
    const rdz_shape *shape = &setup->design.shape;
    if (omap == RIDGEZ_OMAP_NONE || shape->flags & RDZ_SHAPE_NO_MAP)
        return RIDGEZ_OK;
    /* The paper's models are trained with maps of every size, and others with only one. They also
     * exist to be measured, so they get the whole page as their sample. */
    const bool as_in_paper = shape->flags & RDZ_SHAPE_BARE;
    rdz_bilevel_choices candidates[1 + MAP_SIZES];
    size_t count = 0;
    if (omap == RIDGEZ_OMAP_AUTO)
        candidates[count++] = *choices; /* with no map */
    for (unsigned bits = RDZ_OMAP_FINEST; bits <= RDZ_OMAP_COARSEST; bits++) {
        if (as_in_paper || bits == rdz_shape_cell_bits(shape)) {
            candidates[count] = *choices;
            candidates[count].cell_bits = bits;
            count++;
        }
    }
    const page_sample sample = sample_of(bitmap, as_in_paper ? RIDGEZ_MAX_SIDE : MAP_ROWS);
    return pick_smallest(setup, sample, candidates, count, choices);
}

static bool network_did_poorly(const rdz_design *design, size_t size, uint64_t bytes_by_counts)
{
    const bool fast = design->statistics == RDZ_STATISTICS_BY_COUNTS;
    const uint64_t percent = fast ? POOR_FAST_PERCENT : POOR_PERCENT;
    return size > bytes_by_counts * percent / 100 + SLACK_BYTES;
}

/* Codes the page again with its own statistics, and replaces `code` if that saves enough. A failure
 * frees `code`. */
static ridgez_status try_statistics(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                    rdz_bilevel_choices choices, ridgez_buffer *code)
{
    choices.statistics = true;
    ridgez_buffer other;
    ridgez_status status = rdz_bilevel_encode(setup, bitmap, &choices, &other, NULL);
    if (status) {
        ridgez_buffer_free(code);
        return status;
    }
    /* A design that always mixes is no slower with statistics. */
    const bool slower = setup->design.mixer == RDZ_MIXER_NONE;
    const size_t least_saving = slower ? other.size / LEAST_SAVING_SHARE : 0;
    if (other.size + least_saving < code->size) {
        ridgez_buffer_free(code);
        *code = other;
    } else {
        ridgez_buffer_free(&other);
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_bilevel_search(const rdz_bilevel_setup *setup, const ridgez_bitmap *bitmap,
                                 ridgez_omap omap, const rdz_bilevel_choices *start,
                                 ridgez_buffer *code)
{
    *code = (ridgez_buffer){0};
    rdz_bilevel_choices choices = *start;
    ridgez_status status = choose_polarity(setup, bitmap, &choices);
    if (!status)
        status = choose_map(setup, bitmap, omap, &choices);
    if (status)
        return status;
    if (setup->design.statistics == RDZ_STATISTICS_NEVER)
        return rdz_bilevel_encode(setup, bitmap, &choices, code, NULL);

    uint64_t bytes_by_counts = 0;
    status = rdz_bilevel_encode(setup, bitmap, &choices, code, &bytes_by_counts);
    if (status || !network_did_poorly(&setup->design, code->size, bytes_by_counts))
        return status;
    return try_statistics(setup, bitmap, choices, code);
}
