/* Holds the binarizer to the prints that it has always drawn, since streams are coded by them. It
 * needs only zlib, so that it builds for any target.
 *
 *     prints Y.PGM [manual]    with `manual`, checks the second binarizer in place of the library
 */
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/reference/binarize.h"
#include <ridgez_binarize.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 141, /* of binarize/y.pgm */
    HEIGHT = 150,
    SEAM = WIDTH - 20, /* where a pair is mirrored, which is within the finger */
    METHODS = 3
};

/* A page made of that picture, the options, and the checksum of its print by each method. */
typedef struct {
    const char *name;
    uint32_t checksums[METHODS];
    uint32_t halves;   /* the zoom, in halves */
    uint32_t tag, ppi; /* the page's resolution, and the options' */
    bool pair;         /* a faint mirror image touches the finger */
    bool colour;       /* it uses 12 bits of 16, and has alpha */
    bool corner;       /* only a few pixels, which show no finger */
    bool no_mask, invert;
    bool released; /* the checksums are those of release 0.1.0 */
} golden;

static const golden goldens[] = {
    {"plain", {0x30cf9db4, 0xdd057d25, 0x16869da3}, .halves = 2},
    {"tagged", {0x929179f1, 0xbcc60ee4, 0x478573cb}, .halves = 2, .tag = 569},
    {"stated", {0x930707bf, 0x5ac2ab56, 0x694d3520}, .halves = 2, .tag = 569, .ppi = 300},
    {"fine, untagged", {0xa29062eb, 0xe9aa6041, 0x51c6efa6}, .halves = 8},
    {"fine, wrongly tagged", {0x637058c8, 0xa0b4e6e4, 0x21798266}, .halves = 5, .tag = 500},
    {"coarse", {0xdfc4dc29, 0x124e98c4, 0xb535de63}, .halves = 1, .tag = 250},
    {"pair", {0x49a1da0f, 0x2e996fc3, 0x871aba23}, .halves = 2, .pair = true},
    {"pair, unmasked",
     {0x4e67de8f, 0x654ea760, 0xe63fea93},
     .halves = 2,
     .pair = true,
     .no_mask = true},
    {"colour negative",
     {0x941371c7, 0x355be685, 0xf5d35b43},
     .halves = 2,
     .colour = true,
     .invert = true},
    {"corner", {0x76b36ce8, 0xf3345afb, 0x5c1832bb}, .halves = 2, .corner = true, .no_mask = true},
    {"released", {0x586b9b81, 0x26d750e3, 0xb2d03c84}, .halves = 2, .released = true},
    {"released, stated",
     {0x31f4d473, 0x04968975, 0xb2d03c84},
     .halves = 2,
     .ppi = 450,
     .released = true},
};

static uint8_t picture[HEIGHT][WIDTH];

static void require(bool truth, const char *fault)
{
    if (truth)
        return;
    fprintf(stderr, "%s\n", fault);
    exit(EXIT_FAILURE);
}

static ridgez_resolution per_inch(uint32_t ppi)
{
    return (ridgez_resolution){ppi ? RIDGEZ_UNIT_INCH : RIDGEZ_UNIT_UNKNOWN, {ppi, 1}, {ppi, 1}};
}

static int grey_at(const golden *wanted, uint32_t x, uint32_t y)
{
    const uint8_t *row = picture[2 * y / wanted->halves];
    int grey;
    if (wanted->pair && x >= SEAM)
        grey = 170 + row[2 * SEAM - x] / 5;
    else
        grey = row[2 * x / wanted->halves];
    return wanted->invert ? 255 - grey : grey;
}

static ridgez_image make_page(const golden *wanted)
{
    uint32_t width = wanted->pair ? 2 * SEAM : WIDTH * wanted->halves / 2;
    uint32_t height = HEIGHT * wanted->halves / 2;
    if (wanted->corner) {
        width = 19;
        height = 7;
    }
    require(wanted->halves && width && height, "a golden page is empty");
    uint16_t *sample = calloc((size_t)width * height, 4 * sizeof *sample);
    require(sample, "out of memory");
    ridgez_image page = {.kind = wanted->colour ? RIDGEZ_KIND_COLOUR : RIDGEZ_KIND_GREY,
                         .raster = {width, height, wanted->colour ? 65535 : 255, sample},
                         .resolution = per_inch(wanted->tag)};
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++) {
            int grey = grey_at(wanted, x, y);
            if (!wanted->colour) {
                *sample++ = (uint16_t)grey;
                continue;
            }
            for (int channel = 0; channel < 3; channel++)
                *sample++ = (uint16_t)(grey * (16 - channel));
            *sample++ = (uint16_t)(65535 - 200 * x); /* the alpha fades to the right */
        }
    return page;
}

static uint32_t by_the_manual(const golden *wanted, const ridgez_image *page, int method)
{
    const ridgez_raster *raster = &page->raster;
    uint8_t *ink = calloc(raster->width, raster->height);
    ridgez_bitmap print;
    require(ink && !rdz_bitmap_create(&print, raster->width, raster->height), "out of memory");
    binarize_by_the_manual(&(Order){raster->width, raster->height, raster->maxval,
                                    wanted->colour ? 4 : 1, raster->samples, wanted->tag,
                                    wanted->ppi, method, wanted->no_mask, wanted->invert, 0},
                           ink);
    for (uint32_t i = 0; i < raster->width * raster->height; i++)
        rdz_bitmap_set(&print, i % raster->width, i / raster->width, ink[i]);
    uint32_t checksum = rdz_bitmap_checksum(&print);
    ridgez_bitmap_free(&print);
    free(ink);
    return checksum;
}

/* Gives the checksum of the print, or 0 if there is none. */
static uint32_t by_the_library(const golden *wanted, const ridgez_image *page, int method)
{
    ridgez_binarize_options options = {.method = (ridgez_binarize_method)method,
                                       .no_mask = wanted->no_mask,
                                       .invert = wanted->invert,
                                       .resolution = per_inch(wanted->ppi)};
    ridgez_image print = {0};
    ridgez_status status;
    if (wanted->released)
        status =
            ridgez_binarize_reference(page, &options, wanted->checksums[method], &print.bitmap);
    else
        status = ridgez_binarize(page, &options, &print);
    uint32_t checksum = status ? 0 : rdz_bitmap_checksum(&print.bitmap);
    ridgez_image_free(&print);
    return checksum;
}

/* The pixels are the last bytes of the PGM. */
static void read_picture(const char *path)
{
    FILE *file = fopen(path, "rb");
    require(file, "cannot open the picture");
    require(fseek(file, -(long)sizeof picture, SEEK_END) == 0, "the picture is too short");
    require(fread(picture, sizeof picture, 1, file) == 1, "cannot read the picture");
    fclose(file);
}

static bool check(const golden *wanted, bool manual)
{
    if (manual && wanted->released) /* the manual does not specify that binarizer */
        return true;
    bool good = true;
    ridgez_image page = make_page(wanted);
    for (int method = 0; method < METHODS; method++) {
        uint32_t checksum =
            manual ? by_the_manual(wanted, &page, method) : by_the_library(wanted, &page, method);
        if (checksum != wanted->checksums[method]) {
            fprintf(stderr, "%s: method %d gives 0x%08" PRIx32 "\n", wanted->name, method,
                    checksum);
            good = false;
        }
    }
    ridgez_image_free(&page);
    return good;
}

int main(int argc, char **argv)
{
    require(argc > 1, "usage: prints Y.PGM [manual]");
    read_picture(argv[1]);
    bool manual = argc > 2;
    bool good = true;
    for (size_t i = 0; i < RDZ_COUNT(goldens); i++)
        if (!check(&goldens[i], manual))
            good = false;
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
