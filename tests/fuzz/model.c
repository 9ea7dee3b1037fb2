/* Fuzzes the reader of model files. Whatever it accepts must code a print, and the plain C kernel
 * must decode what the fastest one wrote.
 *
 * A mutation of a file's shape leaves the file with the wrong size, so the reader would refuse them
 * all. An input of version 0, which no file has, is therefore a sketch of a file: a header, and
 * then filler bytes that are repeated to make a body of the right size. */
#include "tests/fuzz/targets.h"

#include "codec/bilevel/model/builtin.h"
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

/* `variant` picks the print's size, the encoder's choices and the format version. */
static void code_and_decode(const ridgez_model *model, unsigned variant)
{
    ridgez_bitmap print = fuzz_print(1 + variant % 101, 1 + variant % 7, variant);
    ridgez_bitmap reference = fuzz_print(24, 12, 0);
    const rdz_bilevel_choices choices = {.statistics = variant % 2,
                                         .cell_bits = variant % 3 ? RDZ_OMAP_FINEST : 0,
                                         .deform = (int32_t)(variant % (RIDGEZ_MAX_DEFORM + 1)),
                                         .warp = RDZ_IDENTITY_WARP};
    const bool version_1 = variant % 5 == 0;
    rdz_omap given_map;
    REQUIRE(!rdz_omap_estimate_fine(&given_map, &print, RDZ_OMAP_SIGMA));
    rdz_engine engine;
    const rdz_bilevel_setup setup = {
        .engine = &engine,
        .design = version_1 ? rdz_v1_design_of_model(model) : rdz_design_of_model(model),
        .syntax = version_1 ? rdz_bilevel_syntax_v1 : rdz_bilevel_syntax_v2,
        .reference = ridgez_model_is_channel(model) ? &reference : NULL,
        .given_map = ridgez_model_needs_map(model) ? &given_map : NULL};
    REQUIRE(!rdz_engine_create(&engine, model, &setup.design));
    ridgez_buffer payload;
    REQUIRE(!rdz_bilevel_encode(&setup, &print, &choices, &payload, NULL));

    engine.cpu = RDZ_CPU_C;
    ridgez_bitmap decoded;
    REQUIRE(!rdz_bitmap_create(&decoded, print.width, print.height));
    REQUIRE(!rdz_bilevel_decode(&setup, payload.data, payload.size, &decoded, NULL));
    REQUIRE(rdz_bitmap_equal(&print, &decoded));
    ridgez_buffer_free(&payload);
    rdz_engine_free(&engine);
    rdz_omap_free(&given_map);
    ridgez_bitmap_free(&decoded);
    ridgez_bitmap_free(&reference);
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
    while (count > 0) {
        filler->position %= filler->size;
        size_t left = filler->size - filler->position;
        size_t part = left < count ? left : count;
        rdz_put_bytes(file, rdz_get_bytes(filler, part), part);
        count -= part;
    }
}

/* The first bytes of the filler give the sizes of the layers: most are small, and so quick. */
static void fill_body(rdz_writer *file, const rdz_shape *shape, size_t layers, rdz_reader filler)
{
    rdz_reader sizes = filler;
    size_t inputs = rdz_shape_inputs(shape);
    for (size_t layer = 0; layer < layers; layer++) {
        unsigned choice = next_byte(&sizes);
        unsigned units = choice == UINT8_MAX ? RDZ_MAX_UNITS : 1 + choice % 100;
        rdz_put_uint(file, units, 2);
        fill(file, &filler, units * inputs);
        for (unsigned unit = 0; unit < units; unit++) {
            /* Cubing makes most biases small, and still reaches their limit. */
            int32_t value = next_byte(&filler) - 128;
            rdz_put_uint(file, (uint32_t)(value * value * value * (RDZ_MAX_BIAS >> 21)), 4);
        }
        inputs = units;
    }
    fill(file, &filler,
         rdz_shape_nodes(shape) * (rdz_shape_gates(shape) * inputs + 2) +
             2 * rdz_shape_table_size(shape));
    if (rdz_shape_needs_map(shape))
        rdz_training_record_write(file, 0, NULL, 0);
    fill(file, &filler, CHECKSUM_SIZE);
}

static ridgez_buffer file_of_sketch(const uint8_t *sketch, size_t size)
{
    const uint8_t *at = sketch + SHAPE_AT;
    rdz_shape shape = {at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]};
    rdz_writer writer = {0};
    rdz_put_bytes(&writer, sketch, HEADER_SIZE);
    if (rdz_shape_valid(&shape) && sketch[LAYERS_AT] <= RDZ_MAX_LAYERS)
        fill_body(&writer, &shape, sketch[LAYERS_AT],
                  (rdz_reader){.data = sketch + HEADER_SIZE, .size = size - HEADER_SIZE});
    ridgez_buffer file;
    REQUIRE(!rdz_writer_finish(&writer, &file));
    /* Version 1 is the simpler, but cannot have a given map. */
    file.data[VERSION_AT] = rdz_shape_needs_map(&shape) ? RDZ_MODEL_VERSION : RDZ_MODEL_VERSION_1;
    return file;
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    if (size <= HEADER_SIZE || data[VERSION_AT])
        return run_file(data, size);
    ridgez_buffer file = file_of_sketch(data, size);
    ridgez_status status = run_file(file.data, file.size);
    ridgez_buffer_free(&file);
    return status;
}

/* Seeds the fuzzer with a sketch of a model that has these sizes and rates. */
static void take_sketch(const ridgez_model *model, fuzz_seed_taker *take, void *context)
{
    const rdz_shape *shape = &model->shape;
    const unsigned fields[] = {shape->step,         shape->rows,         shape->radius,
                               shape->window_above, shape->window_below, shape->window_side,
                               shape->match_radius, shape->flags,        model->rates.near,
                               model->rates.wide,   model->rates.head,   model->layer_count};
    rdz_writer sketch = {0};
    rdz_put_uint(&sketch, (uint64_t)RDZ_MODEL_MAGIC << 8, SHAPE_AT);
    for (size_t i = 0; i < RDZ_COUNT(fields); i++)
        rdz_put_uint(&sketch, fields[i], 1);
    for (unsigned i = 0; i < model->layer_count; i++)
        rdz_put_uint(&sketch, model->layers[i].units - 1, 1);
    for (unsigned i = 0; i < 61; i++)
        rdz_put_uint(&sketch, (uint64_t)i * i * 37, 1);
    REQUIRE(!sketch.failed);
    take(sketch.data, sketch.size, context);
    ridgez_buffer file = file_of_sketch(sketch.data, sketch.size);
    if (file.size < 4096)
        take(file.data, file.size, context);
    ridgez_buffer_free(&file);
    rdz_writer_free(&sketch);
}

static void seed(fuzz_seed_taker *take, void *context)
{
    const ridgez_level levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT, RIDGEZ_LEVEL_BEST};
    for (size_t i = 0; i < RDZ_COUNT(levels); i++) {
        ridgez_model model;
        REQUIRE(!rdz_builtin_parse(rdz_builtin_by_level(levels[i], false), &model));
        take_sketch(&model, take, context);
    }
    const ridgez_model unusual[] = {
        {.shape = {1, 1, 1, 0, 0, 0, 0, RDZ_SHAPE_BARE}},
        {.shape = {2, 1, 2, 0, 0, 0, 0, RDZ_SHAPE_GIVEN_MAP}},
        {.shape = {1, 2, 2, 1, 1, 1, 3, RDZ_SHAPE_BARE},
         .layer_count = 1,
         .layers = {{.units = 3}}},
        {.shape = {2, 2, 11, 3, 2, 2, 0, RDZ_SHAPE_OVERLAP | RDZ_SHAPE_LOCAL},
         .rates = {255, 255, 255},
         .layer_count = 2,
         .layers = {{.units = 2}, {.units = 5}}},
    };
    for (size_t i = 0; i < RDZ_COUNT(unusual); i++)
        take_sketch(&unusual[i], take, context);
}

const fuzz_target fuzz_model = {"model", run, seed};
