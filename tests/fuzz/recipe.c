/* Fuzzes both ends of a recipe. `pieces` takes a file through the finders and the unpackers, and
 * `recipe` runs a recipe on the pages of a golden file. */
#include "tests/fuzz/targets.h"

#include "codec/recipe/recipe.h"
#include "lib/base/bytes.h"
#include "tools/common/input.h"

#include <glob.h>
#include <string.h>

enum {
    MAX_SAMPLES = 64,
    MAX_SAMPLE_PIXELS = 1 << 14,
    FILE_SIZE_BYTES = 2
};

static struct {
    input_file file;
    ridgez_image image;
} samples[MAX_SAMPLES];
static size_t sample_count;

/* Loads the golden files that are small, and that this build can read. */
static void load_samples(void)
{
    if (sample_count)
        return;
    glob_t found;
    REQUIRE(!glob(SOURCE_DIR "/tests/golden/images/files/*", 0, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc && sample_count < MAX_SAMPLES; i++) {
        input_file *file = &samples[sample_count].file;
        REQUIRE(input_read(found.gl_pathv[i], UINT16_MAX, file));
        const ridgez_read_options options = {.max_pixels = MAX_SAMPLE_PIXELS, .skip_lossy = true};
        if (ridgez_image_read(file->bytes.data, file->bytes.size, &options,
                              &samples[sample_count].image))
            input_free(file);
        else
            sample_count++;
    }
    globfree(&found);
}

/* An input's first byte picks the pages, so the file need not be one that the readers accept. */
static const ridgez_image *take_pages(rdz_reader *in)
{
    load_samples();
    return &samples[rdz_get_uint(in, 1) % sample_count].image;
}

/* The input is the choice of pages, and the file. */
static ridgez_status make(const uint8_t *data, size_t size)
{
    rdz_reader in = {.data = data, .size = size};
    const ridgez_image *image = take_pages(&in);
    if (in.failed)
        return RIDGEZ_ERROR_UNSUPPORTED;
    ridgez_buffer recipe, file;
    ridgez_status status = rdz_recipe_make(data + 1, size - 1, NULL, image, &recipe);
    REQUIRE(!status || (status == RIDGEZ_ERROR_UNSUPPORTED && !recipe.data));
    if (status)
        return status;
    REQUIRE(!rdz_recipe_run(recipe.data, recipe.size, image, size - 1, &file));
    REQUIRE(file.size == size - 1 && memcmp(file.data, data + 1, file.size) == 0);
    ridgez_buffer_free(&file);
    ridgez_buffer_free(&recipe);
    return RIDGEZ_OK;
}

/* The input is the choice of pages, the file's size, and the recipe. */
static ridgez_status run(const uint8_t *data, size_t size)
{
    rdz_reader in = {.data = data, .size = size};
    const ridgez_image *image = take_pages(&in);
    uint64_t file_size = rdz_get_uint(&in, FILE_SIZE_BYTES);
    if (in.failed)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_buffer file;
    ridgez_status status =
        rdz_recipe_run(data + in.position, size - in.position, image, file_size, &file);
    if (status) {
        REQUIRE(status == RIDGEZ_ERROR_DAMAGED && !file.data);
        return status;
    }
    REQUIRE(file.size == file_size);
    ridgez_buffer_free(&file);
    return RIDGEZ_OK;
}

static void seed(fuzz_seed_taker *take, void *context, bool recipes)
{
    load_samples();
    for (size_t i = 0; i < sample_count; i++) {
        ridgez_buffer file = samples[i].file.bytes;
        ridgez_buffer recipe;
        REQUIRE(!rdz_recipe_make(file.data, file.size, NULL, &samples[i].image, &recipe));
        rdz_writer input = {0};
        rdz_put_uint(&input, i, 1);
        if (recipes) {
            rdz_put_uint(&input, file.size, FILE_SIZE_BYTES);
            rdz_put_bytes(&input, recipe.data, recipe.size);
        } else {
            rdz_put_bytes(&input, file.data, file.size);
        }
        REQUIRE(!input.failed);
        take(input.data, input.size, context);
        rdz_writer_free(&input);
        ridgez_buffer_free(&recipe);
    }
}

static void seed_files(fuzz_seed_taker *take, void *context)
{
    seed(take, context, false);
}

static void seed_recipes(fuzz_seed_taker *take, void *context)
{
    seed(take, context, true);
}

const fuzz_target fuzz_pieces = {"pieces", make, seed_files};
const fuzz_target fuzz_recipe = {"recipe", run, seed_recipes};
