/* Error rates, on scores that can be counted by eye. */
#include "tools/lab/match/curve.h"

#include <criterion/criterion.h>

Test(curve, counts_overlapping_scores)
{
    error_curve curve = {(double[]){9, 3, 7, 8, 6}, (double[]){0, 0, 6.5, 1, 0, 2, 4, 0, 1, 2}, 5,
                         10};
    sort_scores(curve.mates, curve.mate_count);
    sort_scores(curve.strangers, curve.stranger_count);
    cr_expect_float_eq(curve_equal_error_rate(&curve), 0.2, 1e-12);
    cr_expect_eq(curve_at_threshold(&curve, 6).correct_matches, 0.8);
    cr_expect_eq(curve_at_threshold(&curve, 6).false_matches, 0.1);
    cr_expect_eq(curve_at_false_matches(&curve, 0).correct_matches, 0.6);
    cr_expect_eq(curve_at_false_matches(&curve, 0.19).correct_matches, 0.8);
    cr_expect_eq(curve_at_false_matches(&curve, 0.2).correct_matches, 1);
    cr_expect_eq(curve_at_false_matches(&curve, 1).false_matches, 1);
}

Test(curve, ties_are_no_better_than_chance)
{
    error_curve curve = {(double[]){0, 0}, (double[]){0, 0, 0}, 2, 3};
    cr_expect_eq(curve_equal_error_rate(&curve), 0.5);
    cr_expect_eq(curve_at_false_matches(&curve, 0.5).correct_matches, 0);
}
