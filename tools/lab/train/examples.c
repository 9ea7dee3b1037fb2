/* Shuffled training examples, drawn from the codec's own walk over varied copies of the prints. */
#include "tools/lab/train/examples.h"

#include "codec/bilevel/model/designs.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/common/message.h"
#include "tools/lab/train/vary.h"

#include <stdlib.h>

enum {
    THINNING = 4,     /* one step in this many is kept, so that a pool spans more prints */
    MAX_BARREN = 1000 /* prints in a row that may give no example */
};

bool examples_create(example_pool *pool, const rdz_shape *shape, unsigned extra_inputs,
                     size_t count)
{
    size_t words = 1 + rdz_shape_lines(shape) + (rdz_shape_features(shape) + extra_inputs + 3) / 4;
    *pool = (example_pool){*shape, count, 4 * words, calloc(count, 4 * words),
                           calloc(count, sizeof *pool->order)};
    if (pool->records && pool->order)
        return true;
    examples_free(pool);
    return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

void examples_free(example_pool *pool)
{
    free(pool->records);
    free(pool->order);
    *pool = (example_pool){0};
}

uint8_t *examples_add(example_pool *pool, size_t index, const rdz_walk *walk, rdz_cursor at,
                      unsigned pixels, rdz_random *random)
{
    const rdz_shape *shape = &walk->shape;
    example *record = (example *)(pool->records + index * pool->record_size);
    *record = (example){(uint16_t)pixels, (uint16_t)rdz_walk_count(walk, shape, at.x)};
    rdz_walk_lines(walk, shape, at, record->lines);
    uint8_t *inputs = (uint8_t *)(record->lines + rdz_shape_lines(shape));
    rdz_walk_features(walk, at.x, inputs);

    uint32_t place = random ? rdz_random_below(random, (uint32_t)index + 1) : (uint32_t)index;
    pool->order[index] = pool->order[place];
    pool->order[place] = (uint32_t)index;
    return inputs;
}

typedef struct {
    example_pool *pool;
    const example_source *source;
    size_t filled;
    rdz_random random;
} drawing;

/* A model whose steps overlap must know them from every pixel, so its rows begin with a short one.
 */
static void walk_row(drawing *draw, rdz_walk *walk, const ridgez_bitmap *bitmap)
{
    const rdz_shape shape = walk->shape;
    const uint8_t *row = rdz_bitmap_row(bitmap, walk->y);
    rdz_cursor at = rdz_walk_row_start(walk);
    unsigned skipped = shape.flags & RDZ_SHAPE_OVERLAP
                           ? rdz_random_below(&draw->random, rdz_walk_count(walk, &shape, 0))
                           : 0;
    if (skipped)
        rdz_walk_advance(walk, &shape, &at, rdz_read_pixels(row, 0, skipped), skipped);
    uint32_t wait = rdz_random_below(&draw->random, THINNING);
    while (at.x < bitmap->width) {
        unsigned count = rdz_walk_count(walk, &shape, at.x);
        uint32_t pixels = rdz_read_pixels(row, at.x, count);
        if (wait++ % THINNING == 0 && draw->filled < draw->pool->count) {
            int blank = rdz_walk_blank(walk, &shape, at);
            if (blank == RDZ_NOT_BLANK || pixels != rdz_blank_pixels(blank, count))
                examples_add(draw->pool, draw->filled++, walk, at, pixels, &draw->random);
        }
        rdz_walk_advance(walk, &shape, &at, pixels, count);
    }
    rdz_walk_next_row(walk);
}

static ridgez_status walk_scene(drawing *draw, const ridgez_bitmap *bitmap, const rdz_scene *scene)
{
    rdz_walk walk;
    ridgez_status status = rdz_walk_start(&walk, &draw->pool->shape, scene);
    while (!status && walk.y < scene->height && draw->filled < draw->pool->count)
        walk_row(draw, &walk, bitmap);
    rdz_walk_free(&walk);
    return status;
}

/* Only the default level tries a map unasked, and a given print tells the orientation anyway. */
static unsigned pick_cell_bits(drawing *draw)
{
    const rdz_shape *shape = &draw->pool->shape;
    bool often = shape->flags == rdz_default_design.shape.flags && !draw->source->pairs;
    return rdz_random_below(&draw->random, often ? 2 : 10) ? 0 : rdz_shape_cell_bits(shape);
}

static int32_t pick_deform(drawing *draw)
{
    static const uint8_t choices[] = {0, 0, 1, 2, 2, 3};
    return choices[rdz_random_below(&draw->random, RDZ_COUNT(choices))];
}

static ridgez_status walk_print(drawing *draw, size_t index)
{
    const example_source *source = draw->source;
    const ridgez_bitmap *original = &source->prints->entries[index].image.bitmap;
    variation view =
        source->held_out ? variation_none(original) : variation_pick(original, &draw->random);
    ridgez_bitmap bitmap = {0};
    rdz_omap map = {0};
    rdz_reference given = {0}, reference = {0};
    rdz_scene scene = {view.width, view.height, &map, NULL, 0, NULL};
    ridgez_status status = vary_bitmap(&view, original, &bitmap);
    unsigned cell_bits = pick_cell_bits(draw);
    if (!status && cell_bits)
        status = rdz_omap_estimate(&map, &bitmap, cell_bits);
    if (!status && source->pairs) {
        status = pairs_pick_reference(source->pairs, index, &draw->random, &given);
        if (!status)
            status = vary_reference(&view, &given, &reference);
        scene.reference = &reference;
        scene.deform = pick_deform(draw);
    }
    if (!status)
        status = walk_scene(draw, &bitmap, &scene);
    rdz_reference_free(&given);
    rdz_reference_free(&reference);
    rdz_omap_free(&map);
    ridgez_bitmap_free(&bitmap);
    return status;
}

bool examples_draw(example_pool *pool, const example_source *source, uint64_t seed)
{
    drawing draw = {pool, source, 0, {seed}};
    const collection *prints = source->prints;
    for (unsigned barren = 0; draw.filled < pool->count;) {
        size_t index = rdz_random_below(&draw.random, (uint32_t)prints->count),
               before = draw.filled;
        if (prints->entries[index].held_out != source->held_out)
            continue;
        if (!check_status(prints->entries[index].path, walk_print(&draw, index)))
            return false;
        barren = draw.filled > before ? 0 : barren + 1;
        if (barren > MAX_BARREN)
            return fail(NULL, "the %s prints are blank",
                        source->held_out ? "validation" : "training");
    }
    return true;
}
