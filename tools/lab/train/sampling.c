/* Draws the examples that the codec's models learn from.
 *
 * Prints are picked at random until the pool is full. Each is first varied, that is mirrored,
 * transposed and cropped at random, which multiplies the training data. The codec's walk then goes
 * over it under a random choice of the options that a stream may have, so that one model suits them
 * all. Each thread fills a part of the pool. */
#include "tools/lab/train/examples.h"

#include "codec/bilevel/model/designs.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/lab/train/teacher.h"

enum {
    THINNING = 4,           /* one step in this many is kept, so that a pool spans more prints */
    OTHER_MAP_SHARE = 12,   /* one given map in this many is unlike ridgez's own */
    MAX_BLANK_PRINTS = 1000 /* in a row, that give no example */
};

enum {
    AXIS_X,
    AXIS_Y,
    AXES
};

/* Pixel (x, y) of a varied copy is pixel  origin + x * across + y * down  of the print. */
typedef struct {
    uint32_t width, height;
    int32_t origin[AXES], across[AXES], down[AXES];
} variation;

typedef struct {
    example_pool *pool;
    const example_source *source;
    teacher *teacher; /* NULL for none */
    size_t filled;
    rdz_random random;
} sampler;

static bool one_in(rdz_random *random, uint32_t count)
{
    return rdz_random_below(random, count) == 0;
}

static variation no_variation(const ridgez_bitmap *print)
{
    return (variation){
        .width = print->width, .height = print->height, .across[AXIS_X] = 1, .down[AXIS_Y] = 1};
}

/* Most copies keep the grid that block binarizers leave, and that the model may learn to use. The
 * others teach it not to rely on one. */
static variation pick_variation(const ridgez_bitmap *print, rdz_random *random)
{
    variation view = {0};
    bool off_grid = one_in(random, 4);
    int32_t sign[AXES];
    sign[AXIS_X] = one_in(random, 2) ? -1 : 1;
    sign[AXIS_Y] = one_in(random, 3) ? -1 : 1;
    uint32_t size[AXES] = {print->width, print->height};
    for (int axis = 0; axis < AXES; axis++) {
        /* With whole blocks only, the grid stays in place when the copy is mirrored. */
        if (size[axis] >= 2 * RDZ_GRID) {
            uint32_t skipped = off_grid ? rdz_random_below(random, RDZ_GRID) : 0;
            size[axis] = (size[axis] - skipped) / RDZ_GRID * RDZ_GRID;
            view.origin[axis] = (int32_t)skipped;
        }
        if (sign[axis] < 0)
            view.origin[axis] += (int32_t)size[axis] - 1;
    }
    bool transposed = one_in(random, 4);
    int across = transposed ? AXIS_Y : AXIS_X;
    int down = transposed ? AXIS_X : AXIS_Y;
    view.width = size[across];
    view.height = size[down];
    view.across[across] = sign[across];
    view.down[down] = sign[down];
    return view;
}

/* One coordinate, in the print, of pixel (x, y) of the copy. */
static uint32_t source_of(const variation *view, int axis, uint32_t x, uint32_t y)
{
    return (uint32_t)(view->origin[axis] + (int32_t)x * view->across[axis] +
                      (int32_t)y * view->down[axis]);
}

/* It takes its arguments by value, so that the compiler knows that no store changes them. */
static ridgez_status vary_bitmap(variation view, ridgez_bitmap print, ridgez_bitmap *copy)
{
    ridgez_status status = rdz_bitmap_create(copy, view.width, view.height);
    if (status)
        return status;
    for (uint32_t y = 0; y < view.height; y++) {
        uint8_t *row = rdz_bitmap_row(copy, y);
        for (uint32_t x = 0; x < view.width; x++) {
            bool ink = ridgez_bitmap_get(&print, source_of(&view, AXIS_X, x, y),
                                         source_of(&view, AXIS_Y, x, y));
            row[x / 8] |= (uint8_t)(ink << (7 - x % 8));
        }
    }
    return RIDGEZ_OK;
}

static ridgez_status vary_reference(const variation *view, const rdz_warped *reference,
                                    rdz_warped *copy)
{
    ridgez_status status = rdz_warped_create(copy, view->width, view->height);
    if (status)
        return status;
    ptrdiff_t stride = reference->stride;
    ptrdiff_t across = view->across[AXIS_X] + view->across[AXIS_Y] * stride;
    ptrdiff_t width = copy->width;
    for (uint32_t y = 0; y < view->height; y++) {
        const uint8_t *from = reference->grey + (ptrdiff_t)source_of(view, AXIS_Y, 0, y) * stride +
                              source_of(view, AXIS_X, 0, y);
        uint8_t *to = copy->grey + (ptrdiff_t)y * copy->stride;
        for (ptrdiff_t x = 0; x < width; x++)
            to[x] = from[x * across];
    }
    rdz_warped_fill_columns(copy);
    return RIDGEZ_OK;
}

static bool is_full(const sampler *self)
{
    return self->filled == self->pool->count;
}

/* The teacher's walk keeps in step with the sampler's. */
static void advance(const sampler *self, rdz_walk *walk, rdz_walk_cursor *at, uint32_t pixels,
                    unsigned count)
{
    if (self->teacher) {
        rdz_walk *follower = &self->teacher->walk;
        rdz_walk_cursor same = *at;
        rdz_walk_advance(follower, &follower->shape, &same, pixels, count);
    }
    rdz_walk_advance(walk, &walk->shape, at, pixels, count);
}

static void add_example(sampler *self, const rdz_walk *walk, rdz_walk_cursor at, uint32_t pixels)
{
    examples_add(self->pool, self->filled, walk, at, pixels, NULL);
    if (self->teacher)
        teacher_predict(self->teacher, self->pool, self->filled, at);
    self->filled++;
}

static void sample_row(sampler *self, rdz_walk *walk, const ridgez_bitmap *bitmap)
{
    const rdz_shape shape = walk->shape;
    const uint8_t *row = rdz_bitmap_row(bitmap, walk->y);
    rdz_walk_cursor at = rdz_walk_row_start(walk);
    /* A model whose steps overlap begins one at every pixel, so it must learn from all phases. */
    if (shape.flags & RDZ_SHAPE_OVERLAP) {
        unsigned skipped = rdz_random_below(&self->random, rdz_walk_count(walk, &shape, 0));
        if (skipped)
            advance(self, walk, &at, rdz_read_pixels(row, 0, skipped), skipped);
    }
    for (uint32_t step = rdz_random_below(&self->random, THINNING); at.x < bitmap->width; step++) {
        unsigned count = rdz_walk_count(walk, &shape, at.x);
        uint32_t pixels = rdz_read_pixels(row, at.x, count);
        if (step % THINNING == 0 && !is_full(self)) {
            /* The codec does not ask the network about a step that continues a blank area. */
            int blank = rdz_walk_blank(walk, &shape, at);
            if (blank == RDZ_NOT_BLANK || pixels != rdz_blank_pixels(blank, count))
                add_example(self, walk, at, pixels);
        }
        advance(self, walk, &at, pixels, count);
    }
    rdz_walk_next_row(walk);
    if (self->teacher)
        rdz_walk_next_row(&self->teacher->walk);
}

static ridgez_status sample_scene(sampler *self, const ridgez_bitmap *bitmap,
                                  const rdz_scene *scene)
{
    rdz_walk walk;
    ridgez_status status = rdz_walk_start(&walk, &self->pool->shape, scene);
    if (!status && self->teacher)
        status = rdz_walk_start(&self->teacher->walk, &self->source->teacher->shape, scene);
    while (!status && walk.y < scene->height && !is_full(self))
        sample_row(self, &walk, bitmap);
    rdz_walk_free(&walk);
    if (self->teacher)
        rdz_walk_free(&self->teacher->walk);
    return status;
}

/* Most streams have no orientation map: only the default level tries one unasked, and a reference
 * shows the orientation anyway. So only that level's plain model often trains with one. */
static bool pick_use_of_map(sampler *self)
{
    bool often =
        self->pool->shape.flags == rdz_default_plain_design.shape.flags && !self->source->pairs;
    return !rdz_shape_needs_map(&self->pool->shape) && one_in(&self->random, often ? 2 : 10);
}

/* Takes the direction from the cells on one side of a random column, as if they lay outside the
 * mask of another tool. */
static void flatten_side(rdz_omap *map, rdz_random *random)
{
    const size_t columns = (size_t)map->columns;
    const size_t count = 1 + rdz_random_below(random, (uint32_t)columns);
    const size_t first = one_in(random, 2) ? 0 : columns - count;
    for (size_t row = 0; row < (size_t)map->rows; row++)
        memset(map->angles + row * columns + first, RDZ_OMAP_FLAT, count);
}

/* Most given maps are ridgez's own. A few are smoother or have gaps, as those of other tools do. */
static ridgez_status pick_given_map(sampler *self, const ridgez_bitmap *bitmap, rdz_omap *map)
{
    static const uint8_t other_sigmas[] = {7, 10, 14};
    if (self->source->held_out || !one_in(&self->random, OTHER_MAP_SHARE))
        return rdz_omap_estimate_fine(map, bitmap, RDZ_OMAP_SIGMA);
    const float sigma = other_sigmas[rdz_random_below(&self->random, RDZ_COUNT(other_sigmas))];
    ridgez_status status = rdz_omap_estimate_fine(map, bitmap, sigma);
    if (!status && one_in(&self->random, 2))
        flatten_side(map, &self->random);
    return status;
}

/* The reach of the deformation search, where 0 is none. Most warps are fitted, and get none. */
static int32_t pick_deform(sampler *self)
{
    static const uint8_t choices[] = {0, 0, 0, 0, 0, 0, 0, 1, 2, 3};
    return choices[rdz_random_below(&self->random, RDZ_COUNT(choices))];
}

/* One of the print's references, varied as the print is. */
static ridgez_status pick_reference(sampler *self, size_t print, const variation *view,
                                    rdz_warped *reference)
{
    rdz_warped warped = {0};
    ridgez_status status = pairs_pick_reference(self->source->pairs, print, &self->random, &warped);
    if (!status)
        status = vary_reference(view, &warped, reference);
    rdz_warped_free(&warped);
    return status;
}

static ridgez_status sample_print(sampler *self, size_t index)
{
    const example_source *source = self->source;
    const ridgez_bitmap *original = &source->prints->entries[index].image.bitmap;
    variation view =
        source->held_out ? no_variation(original) : pick_variation(original, &self->random);
    ridgez_bitmap bitmap = {0};
    rdz_omap map = {0};
    rdz_omap given_map = {0};
    rdz_warped reference = {0};
    rdz_scene scene = {
        .width = view.width, .height = view.height, .map = &map, .given_map = &given_map};
    ridgez_status status = vary_bitmap(view, *original, &bitmap);
    if (!status && pick_use_of_map(self))
        status = rdz_omap_estimate(&map, &bitmap, rdz_shape_cell_bits(&self->pool->shape));
    if (!status && rdz_shape_needs_map(&self->pool->shape))
        status = pick_given_map(self, &bitmap, &given_map);
    if (!status && source->pairs) {
        status = pick_reference(self, index, &view, &reference);
        scene.reference = &reference;
        scene.deform = pick_deform(self);
    }
    if (!status)
        status = sample_scene(self, &bitmap, &scene);
    rdz_warped_free(&reference);
    rdz_omap_free(&map);
    rdz_omap_free(&given_map);
    ridgez_bitmap_free(&bitmap);
    return status;
}

static bool fill_pool(sampler *self)
{
    const example_source *source = self->source;
    const collection *prints = source->prints;
    unsigned blank_prints = 0;
    while (!is_full(self)) {
        size_t index = rdz_random_below(&self->random, (uint32_t)prints->count);
        if (prints->entries[index].held_out != source->held_out)
            continue;
        size_t before = self->filled;
        if (!check_status(prints->entries[index].path, sample_print(self, index)))
            return false;
        blank_prints = self->filled > before ? 0 : blank_prints + 1;
        if (blank_prints > MAX_BLANK_PRINTS)
            return fail(NULL, "the %s prints are blank",
                        source->held_out ? "validation" : "training");
    }
    return true;
}

typedef struct {
    example_pool *pool;
    const example_source *source;
    uint64_t seed;
} drawing;

/* A part is whole slices, for the teacher's sake. */
static bool draw_part(void *context, size_t index, void *result)
{
    (void)result;
    const drawing *whole = context;
    const example_source *source = whole->source;
    const size_t slices = whole->pool->count / SLICE;
    const size_t first = slices * index / source->threads * SLICE;
    const size_t end = slices * (index + 1) / source->threads * SLICE;
    example_pool part = examples_part(whole->pool, first, end - first);
    rdz_random seeds = {whole->seed};
    sampler self = {.pool = &part, .source = source, .random = {rdz_random_next(&seeds) ^ index}};
    if (!source->teacher)
        return fill_pool(&self);

    teacher own_teacher;
    self.teacher = &own_teacher;
    bool good = teacher_create(&own_teacher, source->teacher) && fill_pool(&self);
    teacher_free(&own_teacher);
    return good;
}

bool examples_draw(example_pool *pool, const example_source *source, uint64_t seed)
{
    drawing whole = {pool, source, seed};
    const job_list parts = {.count = source->threads,
                            .threads = (int)source->threads,
                            .context = &whole,
                            .work = draw_part};
    if (!jobs_run(&parts))
        return false;
    rdz_random random = {seed};
    examples_shuffle(pool, &random);
    return true;
}
