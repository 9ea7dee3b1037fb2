/* Fuzzes the reader of model files. Whatever it accepts must code a print, and the plain C kernel
 * must decode what the quickest one wrote.
 *
 * A file whose shape is changed has the wrong size. So an input of version 0, which no file has, is
 * a recipe: a header, and then bytes that are repeated to fill the rest. */
#include "tests/fuzz/targets.h"

#include "codec/bilevel/payload.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"

enum {
    VERSION_AT = 4,
    SHAPE_AT = 5,
    LAYERS_AT = 16,
    HEADER_SIZE = 17,
    CHECKSUM_SIZE = 4
};

static void code_and_decode(const ridgez_model *model, unsigned variant)
{
    ridgez_bitmap print = fuzz_print(1 + variant % 101, 1 + variant % 7, variant), decoded;
    ridgez_bitmap other = fuzz_print(24, 12, 0);
    const ridgez_bitmap *given = rdz_shape_is_channel(&model->shape) ? &other : NULL;
    rdz_plan plan = {.statistics = variant % 2,
                     .cell_bits = variant % 3 ? RDZ_OMAP_FINEST : 0,
                     .deform = (int32_t)(variant % (RIDGEZ_MAX_DEFORM + 1)),
                     .warp = RDZ_IDENTITY_WARP};
    rdz_engine engine;
    ridgez_buffer payload;
    REQUIRE(!rdz_engine_create(&engine, model));
    const rdz_setup setup = {&engine, given, NULL, variant % 5 > 0};
    REQUIRE(!rdz_payload_encode(&setup, &print, &plan, &payload, NULL));
    engine.code_row = rdz_kernel_find("c");
    REQUIRE(!rdz_bitmap_create(&decoded, print.width, print.height));
    REQUIRE(!rdz_payload_decode(&setup, payload.data, payload.size, &decoded, NULL));
    REQUIRE(rdz_bitmap_equal(&print, &decoded));
    ridgez_buffer_free(&payload);
    rdz_engine_free(&engine);
    ridgez_bitmap_free(&decoded);
    ridgez_bitmap_free(&other);
    ridgez_bitmap_free(&print);
}

static void search_record(const ridgez_model *model)
{
    ridgez_image page = {.bitmap = fuzz_print(24, 12, 0)};
    uint32_t checksum = rdz_training_checksum(&page);
    bool listed = false;
    for (size_t i = 0; i < model->training.count; i++)
        listed |= rdz_training_record_get(&model->training, i) == checksum;
    REQUIRE(listed == (ridgez_model_recognises(model, &page) == RIDGEZ_RECOGNISED));
    ridgez_image_free(&page);
}

static ridgez_status run_file(const uint8_t *data, size_t size)
{
    ridgez_model *model;
    ridgez_status status = ridgez_model_load(data, size, &model);
    REQUIRE(status ? !model : !!model);
    if (!status) {
        code_and_decode(model, model->checksum);
        search_record(model);
    }
    ridgez_model_free(model);
    return status;
}

static uint8_t next_byte(rdz_reader *filler)
{
    filler->position %= filler->size;
    return filler->data[filler->position++];
}

static void fill(rdz_writer *file, rdz_reader *filler, size_t count)
{
    for (size_t part; count; count -= part) {
        filler->position %= filler->size;
        part = filler->size - filler->position < count ? filler->size - filler->position : count;
        rdz_put_bytes(file, rdz_get_bytes(filler, part), part);
    }
}

/* The first bytes of the filler give the sizes of the layers: most are small, and so quick. */
static void fill_body(rdz_writer *file, const rdz_shape *shape, size_t layers, rdz_reader filler)
{
    rdz_reader sizes = filler;
    size_t inputs = rdz_shape_inputs(shape);
    while (layers--) {
        unsigned choice = next_byte(&sizes);
        unsigned units = choice == UINT8_MAX ? RDZ_MAX_UNITS : 1 + choice % 100;
        rdz_put_uint(file, units, 2);
        fill(file, &filler, units * inputs);
        for (unsigned unit = 0; unit < units; unit++) {
            int32_t value = next_byte(&filler) - 128;
            rdz_put_uint(file, (uint32_t)(value * value * value * (RDZ_MAX_BIAS >> 21)), 4);
        }
        inputs = units;
    }
    fill(file, &filler,
         rdz_shape_nodes(shape) * (rdz_shape_gates(shape) * inputs + 2) +
             2 * rdz_shape_table_size(shape) + CHECKSUM_SIZE);
}

static ridgez_buffer cook(const uint8_t *recipe, size_t size)
{
    const uint8_t *s = recipe + SHAPE_AT;
    rdz_shape shape = {s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]};
    rdz_writer writer = {0};
    rdz_put_bytes(&writer, recipe, HEADER_SIZE);
    if (rdz_shape_valid(&shape) && recipe[LAYERS_AT] <= RDZ_MAX_LAYERS)
        fill_body(&writer, &shape, recipe[LAYERS_AT],
                  (rdz_reader){.data = recipe + HEADER_SIZE, .size = size - HEADER_SIZE});
    ridgez_buffer file;
    REQUIRE(!rdz_writer_finish(&writer, &file));
    file.data[VERSION_AT] = RDZ_MODEL_VERSION_1;
    return file;
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    if (size <= HEADER_SIZE || data[VERSION_AT])
        return run_file(data, size);
    ridgez_buffer file = cook(data, size);
    ridgez_status status = run_file(file.data, file.size);
    ridgez_buffer_free(&file);
    return status;
}

static void take_design(const rdz_design *design, fuzz_seed_taker *take, void *context)
{
    const rdz_shape *s = &design->shape;
    const unsigned fields[] = {s->step,           s->rows,           s->radius,
                               s->window_above,   s->window_below,   s->window_side,
                               s->match_radius,   s->flags,          design->near_rate,
                               design->wide_rate, design->head_rate, design->layer_count};
    rdz_writer recipe = {0};
    rdz_put_uint(&recipe, (uint64_t)RDZ_MODEL_MAGIC << 8, SHAPE_AT);
    for (size_t i = 0; i < RDZ_COUNT(fields); i++)
        rdz_put_uint(&recipe, fields[i], 1);
    for (unsigned i = 0; i < design->layer_count; i++)
        rdz_put_uint(&recipe, design->units[i] - 1, 1);
    for (unsigned i = 0; i < 61; i++)
        rdz_put_uint(&recipe, (uint64_t)i * i * 37, 1);
    REQUIRE(!recipe.failed);
    take(recipe.data, recipe.size, context);
    ridgez_buffer file = cook(recipe.data, recipe.size);
    if (file.size < 4096)
        take(file.data, file.size, context);
    ridgez_buffer_free(&file);
    rdz_writer_free(&recipe);
}

static void seed(fuzz_seed_taker *take, void *context)
{
    const rdz_design designs[] = {
        rdz_fast_design,
        rdz_default_design,
        rdz_best_design,
        {{1, 1, 1, 0, 0, 0, 0, RDZ_SHAPE_BARE}, 0, {0}, 0, 0, 0},
        {{1, 2, 2, 1, 1, 1, 3, RDZ_SHAPE_BARE}, 1, {3}, 0, 0, 0},
        {{2, 2, 11, 3, 2, 2, 0, RDZ_SHAPE_OVERLAP | RDZ_SHAPE_LOCAL}, 2, {2, 5}, 255, 255, 255},
    };
    for (size_t i = 0; i < RDZ_COUNT(designs); i++)
        take_design(&designs[i], take, context);
}

const fuzz_target fuzz_model = {"model", run, seed};
