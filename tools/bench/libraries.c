/* ridgez-bench: times libridgez beside libjbig on one thread, and prints a Markdown table.
 * It times the coding of prints or, with --align, the aligning of pairs. */
#include "lib/align/align.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/lab/match/curve.h"

#include <jbig.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ROUNDS = 5
};

/* A codec that has had this many seconds for an image gets no more turns. */
static const double ENOUGH = 0.1;

typedef struct {
    const char *name;
    ridgez_level level;
} contender;

typedef struct {
    size_t bytes;
    double encoding, decoding, spent; /* CPU seconds */
} score;

static void collect(unsigned char *bytes, size_t count, void *writer)
{
    rdz_put_bytes(writer, bytes, count);
}

/* As pbmtojbg -q -m 0 -p 0 -s 100000. */
static bool encode_jbig(const ridgez_image *image, ridgez_buffer *stream)
{
    ridgez_bitmap bitmap = image->bitmap;
    rdz_writer writer = {0};
    struct jbg_enc_state state;
    jbg_enc_init(&state, bitmap.width, bitmap.height, 1, &bitmap.bits, collect, &writer);
    jbg_enc_layers(&state, 0);
    jbg_enc_options(&state, JBG_ILEAVE | JBG_SMID, 0, 100000, 0, 0);
    jbg_enc_out(&state);
    jbg_enc_free(&state);
    return !rdz_writer_finish(&writer, stream);
}

/* Decoders also compare with the original, which takes no time to speak of. */
static bool decode_jbig(const ridgez_buffer *stream, const ridgez_bitmap *original)
{
    struct jbg_dec_state state;
    jbg_dec_init(&state);
    bool exact = jbg_dec_in(&state, stream->data, stream->size, NULL) == JBG_EOK &&
                 rdz_bitmap_equal(original, &(ridgez_bitmap){(uint32_t)jbg_dec_getwidth(&state),
                                                             (uint32_t)jbg_dec_getheight(&state),
                                                             jbg_dec_getimage(&state, 0)});
    jbg_dec_free(&state);
    return exact;
}

static bool decode_ridgez(const ridgez_buffer *stream, const ridgez_bitmap *original)
{
    ridgez_image image;
    bool exact = !ridgez_decompress(stream->data, stream->size, NULL, &image) &&
                 rdz_bitmap_equal(original, &image.bitmap);
    ridgez_image_free(&image);
    return exact;
}

/* The first is the one that the ratios are to. */
static const contender contenders[] = {
    {"libjbig", 0},
    {"libridgez fast", RIDGEZ_LEVEL_FAST},
    {"libridgez default", RIDGEZ_LEVEL_DEFAULT},
    {"libridgez best", RIDGEZ_LEVEL_BEST},
};

enum {
    CONTENDERS = sizeof contenders / sizeof *contenders
};

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool run_once(const contender *codec, const ridgez_image *image, score *best)
{
    ridgez_buffer stream = {0};
    double start = cpu_seconds();
    bool jbig = codec == contenders;
    bool encoded = jbig
                       ? encode_jbig(image, &stream)
                       : !ridgez_compress(image, &(ridgez_options){.level = codec->level}, &stream);
    double middle = cpu_seconds();
    bool exact = encoded && (jbig ? decode_jbig : decode_ridgez)(&stream, &image->bitmap);
    best->decoding = fmin(best->decoding, cpu_seconds() - middle);
    best->encoding = fmin(best->encoding, middle - start);
    best->spent += cpu_seconds() - start;
    best->bytes = stream.size;
    ridgez_buffer_free(&stream);
    return exact;
}

/* The codecs take turns, so that both meet the same load and clock speed. */
static bool add_print(const char *path, score *totals, double *pixels)
{
    ridgez_image image;
    if (!load_print(path, &(image_settings){.strip = true}, &image))
        return false;
    score best[CONTENDERS];
    for (int i = 0; i < CONTENDERS; i++)
        best[i] = (score){0, INFINITY, INFINITY, 0};
    bool exact = true;
    for (int turn = 0; exact && turn < ROUNDS * CONTENDERS; turn++) {
        const contender *codec = &contenders[turn % CONTENDERS];
        exact = best[turn % CONTENDERS].spent >= ENOUGH ||
                run_once(codec, &image, &best[turn % CONTENDERS]) ||
                fail(path, "the round trip through %s failed", codec->name);
    }
    for (int i = 0; i < CONTENDERS; i++) {
        totals[i].bytes += best[i].bytes;
        totals[i].encoding += best[i].encoding;
        totals[i].decoding += best[i].decoding;
    }
    *pixels += (double)rdz_bitmap_pixels(&image.bitmap);
    ridgez_image_free(&image);
    return exact;
}

static void print_table(const score *totals, double pixels)
{
    printf("CPU time a pixel on one thread, the best of up to %d turns for each image.\n\n",
           ROUNDS);
    puts("| Library | Bytes | Ratio | Encoding, ns | Ratio | Decoding, ns | Ratio |\n"
         "|---|--:|--:|--:|--:|--:|--:|");
    for (int i = 0; i < CONTENDERS; i++) {
        const score *own = &totals[i];
        printf("| %s | %zu | %.3f | %.2f | %.2f | %.2f | %.2f |\n", contenders[i].name, own->bytes,
               (double)own->bytes / (double)totals->bytes, 1e9 * own->encoding / pixels,
               own->encoding / totals->encoding, 1e9 * own->decoding / pixels,
               own->decoding / totals->decoding);
    }
}

/* ---- --align: the time includes finding the features of both prints. */

enum {
    JBIG,
    ALIGNING,
    RATIO,
    COLUMNS
};

static ridgez_status align_images(const ridgez_image *x, const ridgez_image *y)
{
    ridgez_print *of_x = NULL, *of_y = NULL;
    ridgez_alignment alignment;
    ridgez_status status = ridgez_print_create(x, &of_x);
    if (!status)
        status = ridgez_print_create(y, &of_y);
    if (!status)
        status = ridgez_align(of_x, of_y, NULL, &alignment);
    ridgez_print_free(of_x);
    ridgez_print_free(of_y);
    return status;
}

static bool time_pair(char **paths, double *row, size_t stride)
{
    ridgez_image x = {0}, y = {0};
    ridgez_buffer stream = {0};
    const image_settings settings = {.strip = true};
    bool done = load_print(paths[0], &settings, &x) && load_print(paths[1], &settings, &y);
    double start = cpu_seconds();
    done = done && (encode_jbig(&x, &stream) || fail_status(paths[0], RIDGEZ_ERROR_MEMORY));
    double middle = cpu_seconds();
    done = done && check_status(paths[0], align_images(&x, &y));
    row[ALIGNING * stride] = 1000 * (cpu_seconds() - middle);
    row[JBIG * stride] = 1000 * (middle - start);
    row[RATIO * stride] = row[ALIGNING * stride] / row[JBIG * stride];
    ridgez_buffer_free(&stream);
    ridgez_image_free(&x);
    ridgez_image_free(&y);
    return done;
}

/* Prints how long it takes to align each X with the Y that follows it. */
static bool time_aligning(char **paths, size_t pairs)
{
    static const char *const names[] = {"libjbig encoding X, ms", "aligning, ms", "ratio"};
    double *columns = calloc(pairs, COLUMNS * sizeof *columns);
    if (!columns)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    bool done = true;
    for (size_t i = 0; done && i < pairs; i++)
        done = time_pair(paths + 2 * i, columns + i, pairs);
    if (done)
        printf("| CPU time of %zu pairs | Median | Greatest |\n|---|--:|--:|\n", pairs);
    for (size_t i = 0; done && i < COLUMNS; i++) {
        double *column = columns + i * pairs;
        sort_scores(column, pairs);
        printf("| %s | %.1f | %.1f |\n", names[i],
               (column[(pairs - 1) / 2] + column[pairs / 2]) / 2, column[pairs - 1]);
    }
    free(columns);
    return done;
}

int main(int argc, char **argv)
{
    message_init("ridgez-bench");
    bool aligning = argc > 1 && strcmp(argv[1], "--align") == 0;
    if (argc < 2 || (aligning && (argc < 4 || argc % 2))) {
        fail(NULL, "usage: ridgez-bench PRINT... | --align X Y [X Y]...");
        return EXIT_USAGE;
    }
    if (aligning)
        return !time_aligning(argv + 2, (size_t)argc / 2 - 1);
    score totals[CONTENDERS] = {{0}};
    double pixels = 0;
    for (int i = 1; i < argc; i++)
        if (!add_print(argv[i], totals, &pixels))
            return 1;
    print_table(totals, pixels);
    return 0;
}
