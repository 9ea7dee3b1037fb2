/* Intervals over fingers: known answers, and their coverage by simulation. */
#include "lib/base/integer.h"
#include "lib/base/random.h"
#include <ridgez.h>

#include <criterion/criterion.h>
#include <math.h>

enum {
    TRIALS = 20000,
    MOST_FINGERS = 40
};

/* One finger's share of a rate. */
typedef struct {
    double numerator, denominator;
} ratio_part;

static ridgez_interval interval_of_ratio(const ratio_part *fingers, size_t count)
{
    double numerators[MOST_FINGERS] = {0};
    double denominators[MOST_FINGERS] = {0};
    for (size_t i = 0; i < count; i++) {
        numerators[i] = fingers[i].numerator;
        denominators[i] = fingers[i].denominator;
    }
    ridgez_interval interval;
    if (ridgez_interval_of_ratio(numerators, denominators, count, &interval))
        cr_assert_fail();
    return interval;
}

/* With equal weights the jackknife gives the textbook standard error of a mean. */
Test(interval, is_students_for_a_mean)
{
    const ratio_part parts[] = {{-2, 1}, {-1, 1}, {0, 1}, {7, 0}, {1, 1}, {2, 1}, {0, 1}};
    ridgez_interval five = interval_of_ratio(parts, 6), six = interval_of_ratio(parts, 7);
    cr_expect_float_eq(five.low, -2.776 * sqrt(2.5 / 5), 1e-3);
    cr_expect_float_eq(five.high, -five.low, 1e-12);
    cr_expect_float_eq(six.high, 2.571 * sqrt(2.0 / 6), 1e-3);
}

Test(interval, needs_two_fingers)
{
    const ratio_part parts[] = {{0, 0}, {3, 10}, {6, 20}};
    cr_expect(isnan(interval_of_ratio(parts, 1).value));
    ridgez_interval one = interval_of_ratio(parts, 2), two = interval_of_ratio(parts, 3);
    cr_expect(one.value == 0.3 && isnan(one.low) && isnan(one.high));
    cr_expect_float_eq(two.low, 0.3, 1e-12);
    cr_expect_float_eq(two.high, 0.3, 1e-12);
}

/* The mean of 1, 2 and 6 is 3, and its standard error is the root of 7/3. */
Test(interval, takes_any_figure_with_each_finger_left_out)
{
    const double left_out[] = {4, 3.5, 1.5};
    const double margin = 4.3027 * sqrt(7.0 / 3);
    ridgez_interval found;
    cr_assert(!ridgez_interval_by_jackknife(3, left_out, 3, false, &found));
    cr_expect_float_eq(found.low, 3 - margin, 1e-9);
    cr_expect_float_eq(found.high, 3 + margin, 1e-9);
    cr_assert(!ridgez_interval_by_jackknife(3, left_out, 3, true, &found));
    cr_expect(found.value == 3 && found.low == 0);
    cr_expect_float_eq(found.high, 3 + 2 * margin, 1e-9);
}

static void expect_refused(const double *numerators, const double *denominators)
{
    ridgez_interval found = {0};
    cr_expect_eq(ridgez_interval_of_ratio(numerators, denominators, 2, &found),
                 RIDGEZ_ERROR_ARGUMENT);
    cr_expect(isnan(found.value) && isnan(found.low) && isnan(found.high));
}

Test(interval, refuses_bad_arguments)
{
    const double good[] = {1, 2};
    expect_refused(NULL, good);
    expect_refused(good, NULL);
    expect_refused(good, (double[]){1, -1});
    expect_refused(good, (double[]){1, INFINITY});
    expect_refused((double[]){1, NAN}, good);
    cr_expect_eq(ridgez_interval_of_ratio(good, good, 2, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_expect_eq(ridgez_interval_by_jackknife(1, good, 2, false, NULL), RIDGEZ_ERROR_ARGUMENT);

    ridgez_interval found = {0};
    cr_expect_eq(ridgez_interval_by_jackknife(1, NULL, 2, false, &found), RIDGEZ_ERROR_ARGUMENT);
    cr_expect(isnan(found.value));
    cr_expect(!ridgez_interval_of_ratio(NULL, NULL, 0, &found) && isnan(found.value));
}

static double uniform(rdz_random *random)
{
    return ((double)(rdz_random_next(random) >> 11) + 0.5) * 0x1p-53;
}

static double normal(rdz_random *random)
{
    double radius = sqrt(-2 * log(uniform(random)));
    return radius * cos(2 * M_PI * uniform(random));
}

typedef enum {
    ENTROPY,     /* about normal */
    MUTUAL,      /* log-normal */
    LONG_TAIL,   /* exponential */
    CONTROL,     /* around 0 */
    WITH_WEIGHT, /* a finger with more overlap has more information in each pixel too */
    POPULATIONS
} population;

static const double TRUTHS[POPULATIONS] = {0.3, 0.02, 0.02, 0, 0.02};

static ratio_part draw_finger(population kind, rdz_random *random)
{
    const double size_spread = 0.5, spread = 0.5;
    double size = normal(random), pixels = 1e5 * exp(size_spread * size), z = normal(random);
    const double rates[POPULATIONS] = {0.3 + 0.05 * z, 0.02 * exp(spread * z - spread * spread / 2),
                                       -0.02 * log(uniform(random)), 0.001 * z,
                                       0.02 + 0.004 * (size - size_spread) + 0.004 * z};
    return (ratio_part){rates[kind] * pixels, pixels};
}

Test(interval, covers_the_truth_from_five_fingers_up)
{
    static const size_t counts[] = {5, 10, MOST_FINGERS};
    rdz_random random = {1};
    for (population kind = 0; kind < POPULATIONS; kind++)
        for (size_t at = 0; at < RDZ_COUNT(counts); at++) {
            size_t count = counts[at], trials = TRIALS * counts[0] / count, covered = 0;
            for (size_t trial = 0; trial < trials; trial++) {
                ratio_part fingers[MOST_FINGERS];
                for (size_t i = 0; i < count; i++)
                    fingers[i] = draw_finger(kind, &random);
                ridgez_interval range = interval_of_ratio(fingers, count);
                covered += range.low <= TRUTHS[kind] && TRUTHS[kind] <= range.high;
            }
            double share = (double)covered / (double)trials;
            cr_log_info("population %d, %zu fingers: %.3f", kind, count, share);
            cr_expect(share >= 0.9 && share <= 0.975, "population %d, %zu fingers: %.3f", kind,
                      count, share);
        }
}
