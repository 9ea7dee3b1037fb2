/* The choice of references, on made-up savings. */
#include "codec/archive/plan/forest.h"

#include "lib/base/random.h"
#include <ridgez_archive.h>

#include <criterion/criterion.h>

enum {
    NODES = 40
};

static rdz_savings savings;
static rdz_depth_rule rules[NODES];
static unsigned references[RDZ_MAX_GROUP];

static void allow_full_depth(void)
{
    for (unsigned i = 0; i < NODES; i++)
        rules[i].max_depth = RIDGEZ_MAX_DEPTH;
}

TestSuite(forest, .init = allow_full_depth);

/* Gives the total saving, and checks that no chain loops or is too deep. */
static uint32_t plan(void)
{
    rdz_choose_forest(rules, NODES, &savings, references);
    uint32_t total = 0;
    for (unsigned i = 0; i < NODES; i++) {
        int depth = 0;
        unsigned root = i;
        for (; references[root] != root && depth <= RIDGEZ_MAX_DEPTH; root = references[root])
            depth++;
        cr_assert_leq(rules[root].root_depth + depth, rules[i].max_depth);
        cr_assert(references[i] == i || (savings.of[i][references[i]] && !rules[i].is_old));
        total += savings.of[i][references[i]];
    }
    return total;
}

static void set_saving(unsigned a, unsigned b, uint32_t saving)
{
    savings.of[a][b] = savings.of[b][a] = saving;
}

Test(forest, a_triangle_drops_its_weakest_side)
{
    set_saving(0, 1, 300);
    set_saving(1, 2, 100);
    set_saving(0, 2, 200);
    cr_assert_eq(plan(), 500);
}

Test(forest, the_root_is_the_most_central_print_or_else_the_old_one)
{
    set_saving(0, 1, 100);
    set_saving(1, 2, 200);
    cr_assert_eq(plan(), 300);
    cr_assert_eq(references[1], 1);
    rules[2].is_old = true;
    cr_assert_eq(plan(), 300);
    cr_assert(references[0] == 1 && references[1] == 2);
}

Test(forest, two_old_prints_stay_in_two_trees)
{
    rules[0].is_old = rules[2].is_old = true;
    set_saving(0, 1, 100);
    set_saving(1, 2, 200);
    cr_assert_eq(plan(), 200);
}

Test(forest, a_path_of_nine_hangs_from_its_middle_and_a_tenth_stands_alone)
{
    for (unsigned i = 0; i < 9; i++)
        set_saving(i, i + 1, i < 8 ? 100 : 10);
    cr_assert_eq(plan(), 800);
    cr_assert(references[4] == 4 && references[9] == 9);
}

Test(forest, an_old_entry_gives_only_the_depth_that_it_has_left)
{
    rules[0].is_old = true;
    rules[0].root_depth = RIDGEZ_MAX_DEPTH - 1;
    set_saving(0, 1, 300);
    set_saving(1, 2, 200);
    set_saving(0, 2, 50);
    cr_assert_eq(plan(), 350);
}

Test(forest, chains_that_hang_from_a_print_already_count)
{
    rules[0].max_depth = rules[2].max_depth = rules[3].max_depth = 1;
    for (unsigned i = 0; i < 3; i++)
        set_saving(i, i + 1, 100);
    cr_assert_eq(plan(), 200);
}

Test(forest, random_savings_give_legal_forests)
{
    rdz_random random = {1};
    for (int trial = 0; trial < 30; trial++) {
        for (unsigned i = 0; i < NODES; i++) {
            unsigned height = i >= 4 && i < 12 ? i % RIDGEZ_MAX_DEPTH : 0;
            rules[i] = (rdz_depth_rule){.is_old = i < 4,
                                        .root_depth = i < 4 ? (int)i : 0,
                                        .max_depth = RIDGEZ_MAX_DEPTH - (int)height};
            for (unsigned j = 0; j < i; j++)
                set_saving(i, j, rdz_random_below(&random, 3) ? 0 : rdz_random_below(&random, 500));
        }
        cr_assert_gt(plan(), 3000);
    }
}
