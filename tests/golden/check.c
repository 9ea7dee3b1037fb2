/* Holds the library to one golden file. It needs only zlib, so that it builds for any target.
 *
 *     check STREAM IMAGE [OPTION]...   as a line of streams.txt; --write makes the stream first
 *     check ARCHIVE                    each entry is the image of its base name */
#include "codec/stream/encode.h"
#include "lib/image/formats.h"
#include "lib/ridgez_types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE = 1 << 20,
    EXIT_SKIP = 77
};

/* It takes c.pbm onto a.pbm. Fixed warps keep the floating-point aligner out of the streams. */
#define POSE .linear = {877, 514, -469, 880}, .shift = {87, 45}

static const rdz_warp rigid = {POSE};
static const rdz_warp elastic = {
    POSE,
    .box_start = {1, 0},
    .box_size = {5, 7},
    .order = {4, 3},
    .step = 16,
    .weights = {{{0, -1, 8, 2}, {64, 3, 0, -3}, {-9, 0, 1}}, {{2, -4}, {0, 1, -2}, {8, 0, 0, 1}}}};

static void require(bool truth, const char *name, const char *fault)
{
    if (truth)
        return;
    fprintf(stderr, "%s: %s\n", name, fault);
    exit(EXIT_FAILURE);
}

static void require_ok(ridgez_status status, const char *name)
{
    if (status == RIDGEZ_ERROR_CPU)
        exit(EXIT_SKIP);
    require(!status, name, ridgez_status_text(status));
}

/* The bytes last until the next call. */
static ridgez_buffer read_file(const char *path)
{
    static uint8_t data[MAX_FILE];
    FILE *file = fopen(path, "rb");
    require(file, path, "cannot open");
    size_t size = fread(data, 1, sizeof data, file);
    require(feof(file), path, "cannot read");
    fclose(file);
    return (ridgez_buffer){data, size};
}

static ridgez_image read_image(const char *path)
{
    ridgez_image image = {0};
    rdz_remark remark = {0};
    rdz_sink sink = {.max_pixels = RIDGEZ_DEFAULT_MAX_PIXELS, .remark = &remark, .image = &image};
    ridgez_buffer file = read_file(path);
    require_ok(rdz_pnm_read(file.data, file.size, &sink), path);
    rdz_sink_free(&sink);
    return image;
}

/* Frees both. */
static void require_same(ridgez_image *decoded, ridgez_image *image, const char *name)
{
    require(ridgez_image_equal(decoded, image), name, "decodes to another image");
    ridgez_image_free(decoded);
    ridgez_image_free(image);
}

/* What follows the prefix in the word that has it, or "". */
static const char *value_of(char **words, const char *prefix)
{
    for (; *words; words++)
        if (strncmp(*words, prefix, strlen(prefix)) == 0)
            return *words + strlen(prefix);
    return "";
}

static uint32_t number_of(char **words, const char *prefix)
{
    return (uint32_t)strtoul(value_of(words, prefix), NULL, 10);
}

static ridgez_options choices_of(char **words)
{
    const char *level = value_of(words, "--level="), *omap = value_of(words, "--omap=");
    return (ridgez_options){.level = !strcmp(level, "fast")   ? RIDGEZ_LEVEL_FAST
                                     : !strcmp(level, "best") ? RIDGEZ_LEVEL_BEST
                                                              : RIDGEZ_LEVEL_DEFAULT,
                            .omap = !strcmp(omap, "coded")  ? RIDGEZ_OMAP_CODED
                                    : !strcmp(omap, "none") ? RIDGEZ_OMAP_NONE
                                                            : RIDGEZ_OMAP_AUTO,
                            .deform = (int)number_of(words, "--deform=")};
}

static rdz_warp warp_of(char **words)
{
    const char *name = value_of(words, "--warp=");
    return !strcmp(name, "elastic") ? elastic : !strcmp(name, "rigid") ? rigid : RDZ_IDENTITY_WARP;
}

static void write_file(const char *path, const ridgez_buffer *bytes)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes->data, 1, bytes->size, file) == bytes->size && fclose(file) == 0,
            path, "cannot write");
}

static void check_coding(const char *path, ridgez_image *image, const ridgez_options *options,
                         char **words)
{
    rdz_warp warp = warp_of(words);
    ridgez_buffer stream;
    require_ok(rdz_compress_warped(image, options, options->given ? &warp : NULL, &stream), path);
    if (*words && strcmp(*words, "--write") == 0)
        write_file(path, &stream);
    ridgez_buffer golden = read_file(path);
    /* Each zlib deflates text in its own way. */
    bool same = image->text.size ||
                (stream.size == golden.size && memcmp(stream.data, golden.data, golden.size) == 0);
    ridgez_image decoded;
    require_ok(ridgez_decompress(golden.data, golden.size, options, &decoded), path);
    require_same(&decoded, image, path);
    require(same, path, "the image encodes to other bytes");
    ridgez_buffer_free(&stream);
}

static void check_stream(const char *path, const char *image_path, char **words)
{
    const char *given_path = value_of(words, "--given="), *model_path = value_of(words, "--model=");
    uint32_t ppi = number_of(words, "--ppi=");
    ridgez_image image = read_image(image_path), given = {0};
    for (ridgez_image *page = &image; page && ppi; page = page->next)
        page->resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
    ridgez_options options = choices_of(words);
    if (*given_path) {
        given = read_image(given_path);
        options.given = &given.bitmap;
    }
    ridgez_model *model = NULL;
    if (*model_path) {
        ridgez_buffer file = read_file(model_path);
        require_ok(ridgez_model_load(file.data, file.size, &model), model_path);
        options.model = model;
    }
    check_coding(path, &image, &options, words);
    ridgez_model_free(model);
    ridgez_image_free(&given);
}

static void check_entry(ridgez_archive *archive, const char *name)
{
    ridgez_entry entry;
    ridgez_image decoded;
    require_ok(ridgez_archive_find(archive, name, &entry), name);
    require_ok(ridgez_archive_read(archive, &entry, NULL, &decoded), name);
    ridgez_image image = read_image(strrchr(name, '/') ? strrchr(name, '/') + 1 : name);
    require_same(&decoded, &image, name);
}

/* The second handle is never listed, so it finds each name through the index on disk. */
static void check_archive(const char *path)
{
    ridgez_archive *listed, *searched;
    const ridgez_entry *entries;
    size_t count;
    require_ok(ridgez_archive_open(path, &listed), path);
    require_ok(ridgez_archive_open(path, &searched), path);
    require_ok(ridgez_archive_list(listed, &entries, &count), path);
    require(count > 0, path, "has no entries");
    for (size_t i = 0; i < count; i++)
        check_entry(searched, entries[i].name);
    require(!ridgez_archive_get_health(listed) && !ridgez_archive_get_health(searched), path,
            "reads as damaged");
    ridgez_archive_close(listed);
    ridgez_archive_close(searched);
}

int main(int argc, char **argv)
{
    require(argc > 1, "check", "name a golden file");
    if (argc == 2)
        check_archive(argv[1]);
    else
        check_stream(argv[1], argv[2], argv + 3);
    return EXIT_SUCCESS;
}
