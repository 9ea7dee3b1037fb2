/* The paper's models and the three methods, on sources whose entropy is known. */
#include "lib/base/bitmap.h"
#include "tools/lab/study/figures.h"
#include "tools/lab/train/matrix.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 256,
    FINGERS = 24, /* the last third tests */
    TEST_FINGERS = FINGERS / 3,
    PRINTS = 2 * FINGERS
};

/* A pixel is ink with chance `ink`. In a chain it differs from the one above it with that chance,
 * and with `parity` from that one XOR the one to its left, which no regression can learn. */
typedef struct {
    double ink;
    bool chain, parity;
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

/* Makes a print by the law, or a noisy copy of `first` if there is one. All of it is finger. */
static void draw(const source *law, rdz_random *random, const paper_print *first,
                 paper_print *print)
{
    ridgez_bitmap *pixels = &print->bitmap;
    cr_assert(!rdz_bitmap_create(pixels, SIDE, SIDE));
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++) {
            bool above = law->chain && y && ridgez_bitmap_get(pixels, x, y - 1);
            above ^= law->parity && x && ridgez_bitmap_get(pixels, x - 1, y);
            bool expected = first ? ridgez_bitmap_get(&first->bitmap, x, y) : above;
            bool differs = happens(random, first ? law->flip : law->ink);
            rdz_bitmap_set(pixels, x, y, expected ^ differs);
        }
    cr_assert(!rdz_bitmap_create(&print->area, SIDE, SIDE));
    rdz_bitmap_invert(&print->area);
}

static paper_set make_set(source law)
{
    cr_assert(matrix_start());
    rdz_random random = {7};
    paper_set set = {.prints = calloc(PRINTS, sizeof(paper_print)), .count = PRINTS};
    cr_assert(set.prints);
    for (size_t i = 0; i < PRINTS; i++) {
        bool tests = i / 2 >= FINGERS - TEST_FINGERS;
        set.prints[i] = (paper_print){.finger = i / 2, .impression = i % 2, .ppi = 1};
        set.prints[i].role = tests ? ROLE_TEST : ROLE_TRAINING;
        bool copies = law.flip && i % 2;
        draw(&law, &random, copies ? set.prints + i - 1 : NULL, set.prints + i);
    }
    set.prints[0].role = ROLE_VALIDATION;
    cr_assert(paper_set_pair(&set));
    return set;
}

static paper_model train(const paper_set *set, recipe design)
{
    paper_model model;
    cr_assert(!paper_fit(set, &design, &(fit_plan){1, true}, &model));
    return model;
}

/* The first impression of each test finger, given its second. A stream holds all of it; an estimate
 * leaves out a rim, which has the context of the rest. */
static reading measure(const paper_set *set, const paper_model *model, method by, int deform)
{
    const int32_t rim = by == BY_ESTIMATE ? 48 : 0;
    const int32_t side = SIDE - 2 * rim;
    crop crops[TEST_FINGERS];
    for (size_t i = 0; i < TEST_FINGERS; i++) {
        size_t x = PRINTS - 2 * (i + 1);
        const paper_pair pair = {x, x + 1, .pose = {{1, 0, 0, 0, 1, 0}}};
        crops[i] = crop_of_pair(&pair, false, side);
        crops[i].left = crops[i].top = rim;
    }
    ridgez_buffer result;
    cr_assert(!measure_crops(set, &(crop_list){crops, TEST_FINGERS, side},
                             &(measure_spec){.method = (int)by, .deform = deform}, model,
                             RIDGEZ_LEVEL_DEFAULT, false, &result));
    const measurement found = {.count = TEST_FINGERS, .samples = (sample *)result.data};
    reading cost = quantity_read(mean_of(&found, BITS));
    cr_expect(cost.pixels == TEST_FINGERS * side * side);
    ridgez_buffer_free(&result);
    return cost;
}

static void check_entropy(const paper_set *set, recipe design, double truth)
{
    paper_model model = train(set, design);
    method last = design.turned ? BY_ESTIMATE : BY_STREAMS; /* no stream has turned crops */
    for (method by = BY_ESTIMATE; by <= last; by++) {
        reading cost = measure(set, &model, by, 0);
        cr_expect(cost.value <= 1.03 * truth && cost.high >= 0.997 * truth,
                  "kind %d, radius %d, method %d: %f for %f", design.kind, design.radius, by,
                  cost.value, truth);
    }
    paper_model_free(&model);
}

static void check_all_kinds(source law)
{
    paper_set set = make_set(law);
    check_entropy(&set, (recipe){.kind = KIND_LUT, .radius = 1}, binary_entropy(law.ink));
    for (int kind = KIND_LUT; kind <= KIND_NN; kind++)
        check_entropy(&set, (recipe){.kind = kind, .radius = 2},
                      law.parity && kind == KIND_LR ? 1 : binary_entropy(law.ink));
    paper_set_free(&set);
}

Test(known_answers, independent_pixels)
{
    check_all_kinds((source){.ink = 0.2});
}

Test(known_answers, markov_source)
{
    check_all_kinds((source){.ink = 0.15, .chain = true});
}

Test(known_answers, parity_source)
{
    check_all_kinds((source){.ink = 0.2, .chain = true, .parity = true});
}

/* Each print has straight ridges in a direction of its own. Once they lie level, a pixel repeats
 * its left neighbour but for the steps that resampling leaves. */
Test(known_answers, turning_helps_the_table)
{
    paper_set set = make_set((source){0});
    for (size_t i = 0; i < PRINTS; i++) {
        double across = 0.7 * sin((double)i), down = 0.7 * cos((double)i);
        for (uint32_t y = 0; y < SIDE; y++)
            for (uint32_t x = 0; x < SIDE; x++)
                rdz_bitmap_set(&set.prints[i].bitmap, x, y, sin(across * x + down * y) > 0);
    }
    double costs[2];
    for (int turned = 0; turned < 2; turned++) {
        paper_model model = train(&set, (recipe){.kind = KIND_LUT, .radius = 1, .turned = turned});
        costs[turned] = measure(&set, &model, BY_ESTIMATE, 0).value;
        paper_model_free(&model);
    }
    cr_expect(costs[1] < 0.85 * costs[0], "%f turned, %f not", costs[1], costs[0]);
    paper_set_free(&set);
}

static void check_mutual(double flip, double tolerance)
{
    paper_set set = make_set((source){.ink = 0.5, .flip = flip});
    paper_model plain = train(&set, BEST_MODEL);
    paper_model channel = train(&set, CHANNEL_MODEL(0));
    for (method by = BY_ESTIMATE; by <= BY_STREAMS; by++) {
        double mutual = measure(&set, &plain, by, 0).value - measure(&set, &channel, by, 0).value;
        cr_expect_float_eq(mutual, 1 - binary_entropy(flip), tolerance, "method %d gives %f", by,
                           mutual);
    }
    paper_model_free(&plain);
    paper_model_free(&channel);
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

/* Coin flips take a bit each, whatever is given. A search that sees the pixel claims less. */
Test(known_answers, only_an_undecodable_search_beats_the_entropy)
{
    paper_set set = make_set((source){.ink = 0.5, .flip = 0.5});
    for (int match = MATCH_CAUSAL; match <= MATCH_CENTRED; match++) {
        const recipe design = {
            .kind = KIND_NN, .radius = 1, .channel = true, .match_radius = 2, .match = match};
        paper_model model = train(&set, design);
        double cost = measure(&set, &model, BY_ESTIMATE, PAPER_DEFORM).value;
        cr_expect(match == MATCH_CAUSAL ? cost > 0.998 : cost < 0.95, "%d: %f", match, cost);
        cr_expect_eq(model.file.size > 0, match == MATCH_CAUSAL);
        paper_model_free(&model);
    }
    paper_set_free(&set);
}
