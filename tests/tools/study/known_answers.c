/* The paper's models and the three methods, on sources whose entropy is known. */
#include "lib/base/bitmap.h"
#include "lib/ridgez_print.h"
#include "tools/study/figures.h"
#include "tools/train/matrix.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 256,
    FINGERS = 24, /* the last third tests */
    TEST_FINGERS = FINGERS / 3,
    PRINTS = 2 * FINGERS
};

/* A pixel is ink with chance `ink`, or in a chain differs from the one above it with that chance.
 */
typedef struct {
    double ink;
    bool chain;
    double flip; /* the chance that the second impression differs at a pixel; 0.5 is independence */
} source;

static double binary_entropy(double p)
{
    return -p * log2(p) - (1 - p) * log2(1 - p);
}

static bool happens(rdz_random *random, double chance)
{
    return rdz_random_between(random, 0, 1) < chance;
}

static void draw(const source *law, rdz_random *random, const paper_print *first,
                 paper_print *print)
{
    ridgez_bitmap *pixels = &print->bitmap;
    cr_assert(!rdz_bitmap_create(pixels, SIDE, SIDE));
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++) {
            bool above = law->chain && y && ridgez_bitmap_get(pixels, x, y - 1);
            rdz_bitmap_set(pixels, x, y,
                           first ? ridgez_bitmap_get(&first->bitmap, x, y) ^
                                       happens(random, law->flip)
                                 : above ^ happens(random, law->ink));
        }
    cr_assert(!ridgez_finger_area(pixels, &print->area));
}

static paper_set make_set(source law)
{
    cr_assert(matrix_start(1));
    rdz_random random = {7};
    paper_set set = {calloc(PRINTS, sizeof(paper_print)), PRINTS, NULL, 0};
    cr_assert(set.prints);
    for (size_t i = 0; i < PRINTS; i++) {
        bool tests = i / 2 >= FINGERS - TEST_FINGERS;
        set.prints[i] = (paper_print){.finger = i / 2, .impression = i % 2, .ppi = 1};
        set.prints[i].role = tests ? ROLE_TEST : i ? ROLE_TRAINING : ROLE_VALIDATION;
        draw(&law, &random, law.flip && i % 2 ? set.prints + i - 1 : NULL, set.prints + i);
    }
    cr_assert(paper_set_align(&set, true, 1));
    return set;
}

static ridgez_model *train(const paper_set *set, recipe kind)
{
    ridgez_buffer file;
    ridgez_model *model;
    cr_assert(!paper_fit(set, &kind, &(fit_plan){1, true}, &file, &(fit_outcome){0}));
    cr_assert(!ridgez_model_load(file.data, file.size, &model));
    ridgez_buffer_free(&file);
    return model;
}

/* The whole first impression of each test finger, given its second. */
static measurement measure(const paper_set *set, const ridgez_model *model, method by)
{
    crop crops[TEST_FINGERS];
    for (size_t i = 0; i < TEST_FINGERS; i++) {
        size_t x = PRINTS - 2 * (i + 1);
        const paper_pair pair = {x, x + 1, .pose = {{1, 0, 0, 0, 1, 0}}};
        crops[i] = crop_of_pair(&pair, false, SIDE);
    }
    ridgez_buffer result;
    cr_assert(!measure_crops(set, &(crop_list){crops, TEST_FINGERS, SIDE},
                             &(measure_spec){.method = (int)by}, model, false, &result));
    return (measurement){.count = TEST_FINGERS, .samples = (sample *)result.data};
}

static void check_bound(const paper_set *set, const ridgez_model *model, double truth)
{
    measurement streams = measure(set, model, BY_STREAMS);
    interval bound = quantity_interval(mean_of(&streams, BITS), 1);
    cr_expect(bound.pixels == TEST_FINGERS * SIDE * SIDE);
    cr_expect(bound.value <= 1.02 * truth, "%f is over 2%% above %f", bound.value, truth);
    cr_expect(bound.high >= truth, "%f is significantly below %f", bound.value, truth);
    free(streams.samples);
}

static void check_bounds(source law)
{
    paper_set set = make_set(law);
    /* Not the table: it learns from turned crops, and turning changes the source. */
    for (int kind = KIND_LR; kind <= KIND_NN; kind++) {
        ridgez_model *model = train(&set, (recipe){.kind = kind, .radius = 2});
        check_bound(&set, model, binary_entropy(law.ink));
        ridgez_model_free(model);
    }
    paper_set_free(&set);
}

Test(known_answers, independent_pixels)
{
    check_bounds((source){.ink = 0.2});
}

Test(known_answers, markov_source)
{
    check_bounds((source){.ink = 0.15, .chain = true});
}

static void check_mutual(double flip, double tolerance)
{
    paper_set set = make_set((source){.ink = 0.5, .flip = flip});
    ridgez_model *plain = train(&set, BEST_MODEL), *channel = train(&set, CHANNEL_MODEL(0));
    for (method by = BY_ESTIMATE; by <= BY_STREAMS; by++) {
        measurement alone = measure(&set, plain, by), given = measure(&set, channel, by);
        quantity mutual = quantity_add(mean_of(&alone, BITS), -1, mean_of(&given, BITS));
        cr_expect_float_eq(quantity_interval(mutual, 1).value, 1 - binary_entropy(flip), tolerance,
                           "method %d gives %f", by, quantity_interval(mutual, 1).value);
        free(alone.samples);
        free(given.samples);
    }
    ridgez_model_free(plain);
    ridgez_model_free(channel);
    paper_set_free(&set);
}

Test(known_answers, binary_symmetric_channel)
{
    check_mutual(0.1, 0.05 * (1 - binary_entropy(0.1)));
}

Test(known_answers, independent_pictures)
{
    check_mutual(0.5, 0.005);
}
