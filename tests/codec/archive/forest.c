/* The choice of references, on made-up savings. */
#include "codec/archive/plan/forest.h"

#include "lib/base/random.h"
#include <ridgez_archive.h>

#include <criterion/criterion.h>

enum {
    NODES = 40
};

static rdz_savings savings;
static rdz_forest forest = {.count = NODES};
static unsigned references[RDZ_MAX_GROUP];

/* Gives the total saving, and checks that no chain loops or is too deep. */
static uint32_t plan(void)
{
    rdz_forest_grow(&forest, &savings);
    rdz_forest_hang(&forest, &savings, references);
    uint32_t total = 0;
    for (unsigned i = 0; i < NODES; i++) {
        unsigned depth = 0, root = i;
        for (; references[root] != root && depth <= RIDGEZ_MAX_DEPTH; root = references[root])
            depth++;
        cr_assert_leq(forest.height[i] + depth + forest.depth[root], RIDGEZ_MAX_DEPTH);
        cr_assert(references[i] == i || (savings.of[i][references[i]] && !forest.old[i]));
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

Test(forest, the_root_is_the_one_that_saves_most)
{
    set_saving(0, 1, 100);
    set_saving(1, 2, 100);
    savings.of[0][1] = savings.of[1][2] = 150;
    cr_assert_eq(plan(), 300);
    cr_assert_eq(references[2], 2);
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
    forest.old[0] = true;
    forest.depth[0] = RIDGEZ_MAX_DEPTH - 1;
    set_saving(0, 1, 300);
    set_saving(1, 2, 200);
    set_saving(0, 2, 50);
    cr_assert_eq(plan(), 350);
}

Test(forest, chains_that_hang_from_a_print_already_count)
{
    forest.height[0] = forest.height[2] = RIDGEZ_MAX_DEPTH - 1;
    for (unsigned i = 0; i < 3; i++)
        set_saving(i, i + 1, 100);
    forest.height[3] = RIDGEZ_MAX_DEPTH - 1;
    cr_assert_eq(plan(), 200);
}

Test(forest, random_savings_give_legal_forests)
{
    rdz_random random = {1};
    for (int trial = 0; trial < 30; trial++) {
        for (unsigned i = 0; i < NODES; i++) {
            forest.old[i] = i < 4;
            forest.depth[i] = i < 4 ? i : 0;
            forest.height[i] = i >= 4 && i < 12 ? i % RIDGEZ_MAX_DEPTH : 0;
            for (unsigned j = 0; j < NODES; j++)
                savings.of[i][j] =
                    i == j || rdz_random_below(&random, 6) ? 0 : rdz_random_below(&random, 500);
        }
        cr_assert_gt(plan(), 3000);
    }
}
