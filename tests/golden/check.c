/* Holds the library to one golden file. It needs no test framework, so it builds for any target.
 *
 *     check STREAM IMAGE [OPTION]...   as a line of streams.txt; --write makes the stream first
 *     check ARCHIVE                    each entry is the image of its base name
 *
 * A stream must decode for good. The encoder is free to change, but all builds must agree, so the
 * checker prints the CRC of what it writes for the same image. */
#include "codec/stream/content.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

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

/* The same for turned.pbm, which is the negative of c.pbm upside down. */
static const rdz_warp turned = {.linear = {-877, -514, 469, -880},
                                .shift = {-87, -45},
                                .box_size = {6, 6},
                                .order = {2, 3},
                                .step = 64,
                                .weights = {{{1, -1}, {5, 0}, {0, 1}}, {{0, 3}, {-2, 1}}},
                                .negated = 1};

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
    ridgez_image image;
    ridgez_buffer file = read_file(path);
    require_ok(ridgez_image_read(file.data, file.size, NULL, &image), path);
    return image;
}

/* Frees the first. */
static void require_same(ridgez_image *decoded, const ridgez_image *image, const char *name)
{
    require(ridgez_image_equal(decoded, image), name, "decodes to another image");
    ridgez_image_free(decoded);
}

/* What follows the prefix in the word that has it, or "". */
static const char *value_of(char **words, const char *prefix)
{
    for (; *words; words++)
        if (strncmp(*words, prefix, strlen(prefix)) == 0)
            return *words + strlen(prefix);
    return "";
}

static bool has_word(char **words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words;
}

static uint32_t number_of(char **words, const char *prefix)
{
    return (uint32_t)strtoul(value_of(words, prefix), NULL, 10);
}

static ridgez_options choices_of(char **words)
{
    const char *level = value_of(words, "--level="), *omap = value_of(words, "--omap=");
    const char *method = value_of(words, "--binarize=");
    const ridgez_binarizer binarizer = {.method = !strcmp(method, "ridge")  ? RIDGEZ_BINARIZE_RIDGE
                                                  : !strcmp(method, "otsu") ? RIDGEZ_BINARIZE_OTSU
                                                                            : RIDGEZ_BINARIZE_LOCAL,
                                        .no_mask = has_word(words, "--no-mask"),
                                        .invert = has_word(words, "--invert"),
                                        .scale = (uint16_t)number_of(words, "--scale=")};
    return (ridgez_options){.level = !strcmp(level, "fast")   ? RIDGEZ_LEVEL_FAST
                                     : !strcmp(level, "best") ? RIDGEZ_LEVEL_BEST
                                                              : RIDGEZ_LEVEL_DEFAULT,
                            .omap = !strcmp(omap, "coded")  ? RIDGEZ_OMAP_CODED
                                    : !strcmp(omap, "none") ? RIDGEZ_OMAP_NONE
                                                            : RIDGEZ_OMAP_AUTO,
                            .deform = (int)number_of(words, "--deform="),
                            .binarizer = binarizer};
}

static rdz_warp warp_of(char **words)
{
    const char *name = value_of(words, "--warp=");
    if (!strcmp(name, "turned"))
        return turned;
    return !strcmp(name, "elastic") ? elastic : !strcmp(name, "rigid") ? rigid : RDZ_IDENTITY_WARP;
}

static void write_file(const char *path, const ridgez_buffer *bytes)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes->data, 1, bytes->size, file) == bytes->size && fclose(file) == 0,
            path, "cannot write");
}

static void require_image(ridgez_buffer stream, const ridgez_options *options,
                          const ridgez_image *image, const char *name)
{
    ridgez_image decoded;
    const ridgez_options needs = {.model = options->model,
                                  .given_page = options->given_page,
                                  .given_map = options->given_map};
    require_ok(ridgez_decompress(stream.data, stream.size, &needs, &decoded), name);
    require_same(&decoded, image, name);
}

static void check_coding(const char *path, const ridgez_image *image, const ridgez_options *options,
                         char **words)
{
    rdz_warp warp = warp_of(words);
    ridgez_buffer stream;
    require_ok(rdz_encode_in_bands(&(rdz_content){.image = *image}, options,
                                   options->given_page ? &warp : NULL, number_of(words, "--bands="),
                                   &stream),
               path);
    if (has_word(words, "--write"))
        write_file(path, &stream);
    require_image(read_file(path), options, image, path);
    require_image(stream, options, image, path);
    /* Each zlib deflates text in its own way. */
    if (!image->text.size)
        printf("encoded %s %08lx\n", strrchr(path, '/') + 1, crc32_z(0, stream.data, stream.size));
    ridgez_buffer_free(&stream);
}

/* A recipe holds deflated bytes too, so only the decoder is checked. */
static void check_file(const char *path, const char *file_path, const ridgez_options *options,
                       char **words)
{
    ridgez_buffer made, file, stream;
    if (has_word(words, "--write")) {
        file = read_file(file_path);
        require_ok(ridgez_compress_file(file.data, file.size, options, &made), path);
        write_file(path, &made);
        ridgez_buffer_free(&made);
    }
    stream = read_file(path);
    require_ok(ridgez_decompress_file(stream.data, stream.size, options, &made), path);
    file = read_file(file_path);
    require(made.size == file.size && (!file.size || memcmp(made.data, file.data, file.size) == 0),
            path, "decodes to other bytes");
    ridgez_buffer_free(&made);
}

static void check_stream(const char *path, const char *image_path, char **words)
{
    const char *given_path = value_of(words, "--given="), *model_path = value_of(words, "--model=");
    uint32_t ppi = number_of(words, "--ppi=");
    ridgez_options options = choices_of(words);
    if (has_word(words, "--file")) {
        check_file(path, image_path, &options, words);
        return;
    }
    ridgez_image image = read_image(image_path), given = {0};
    for (ridgez_image *page = &image; page && ppi; page = page->next)
        page->resolution = (ridgez_resolution){RIDGEZ_UNIT_INCH, {ppi, 1}, {ppi, 1}};
    if (*given_path) {
        given = read_image(given_path);
        options.given_page = &given;
    }
    const char *map_path = value_of(words, "--omap-file=");
    ridgez_image map = {0};
    if (*map_path) {
        map = read_image(map_path);
        options.given_map = &map;
    }
    ridgez_model *model = NULL;
    if (*model_path) {
        ridgez_buffer file = read_file(model_path);
        require_ok(ridgez_model_load(file.data, file.size, &model), model_path);
        options.model = model;
    }
    check_coding(path, &image, &options, words);
    ridgez_model_free(model);
    ridgez_image_free(&image);
    ridgez_image_free(&given);
    ridgez_image_free(&map);
}

/* Moves on through the expected bytes while they agree. */
static bool match_bytes(void *context, const uint8_t *data, size_t size)
{
    ridgez_buffer *rest = context;
    if (size > rest->size || memcmp(data, rest->data, size) != 0)
        return false;
    *rest = (ridgez_buffer){rest->data + size, rest->size - size};
    return true;
}

static void check_entry(ridgez_archive *archive, const char *name)
{
    static uint8_t zeros[600000]; /* long enough to have chunks, so it is no golden file */
    const char *base = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    ridgez_entry entry;
    ridgez_entry_info info;
    require_ok(ridgez_archive_find(archive, name, &entry), name);
    require_ok(ridgez_archive_inspect(archive, &entry, &info), name);
    if (info.content != RIDGEZ_CONTENT_IMAGE) {
        static uint8_t target[] = "small.pbm"; /* of every golden link */
        ridgez_buffer rest = {target, sizeof target - 1};
        if (!info.link)
            rest =
                strcmp(base, "zeros") == 0 ? (ridgez_buffer){zeros, sizeof zeros} : read_file(base);
        require_ok(ridgez_archive_read_file(archive, &entry, NULL, match_bytes, &rest), name);
        require(!rest.size, name, "decodes to a shorter file");
        return;
    }
    ridgez_image decoded, image = read_image(base);
    require_ok(ridgez_archive_read(archive, &entry, NULL, &decoded), name);
    require_same(&decoded, &image, name);
    ridgez_image_free(&image);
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
