/* The index of runs changes only how quickly a Deflate writer's match is found. */
#include "codec/recipe/packings/deflate/chains.h"

#include "lib/base/integer.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 6 * RDZ_RUN_RING /* so that both rings wrap */
};

/* Gaps of zeros between short runs of a few values, with a long blank now and then. Two of those
 * values share a hash of zlib's. */
static void fill_with_runs(uint8_t *data, rdz_random *random)
{
    static const uint8_t values[] = {1, 255, 33};
    memset(data, 0, SIZE);
    for (uint32_t at = 0; at < SIZE;) {
        const uint8_t value = values[rdz_random_below(random, RDZ_COUNT(values))];
        for (uint32_t left = rdz_random_below(random, 4); left && at < SIZE; left--)
            data[at++] = value;
        at += rdz_random_below(random, rdz_random_below(random, 400) ? 6 : 900);
    }
}

static uint32_t one_of(rdz_random *random, const uint32_t choices[static 4])
{
    return choices[rdz_random_below(random, 4)];
}

/* Moves through the data as a matcher does, but with another kind of search at each step. */
static void compare_searches(rdz_chains chains[2], bool may_skip, rdz_random *random)
{
    for (uint32_t at = 0; at < SIZE;) {
        const uint32_t min_length = one_of(random, (const uint32_t[]){3, 4, 6, 14});
        const uint32_t max_chain = one_of(random, (const uint32_t[]){1, 32, 128, 1024});
        const uint32_t nice = one_of(random, (const uint32_t[]){min_length, 16, 128, 258});
        const rdz_token plain = rdz_chains_search(&chains[0], at, min_length, max_chain, nice);
        const rdz_token by_runs = rdz_chains_search(&chains[1], at, min_length, max_chain, nice);
        if (!rdz_same_token(plain, by_runs))
            cr_assert_fail("at %u: %u bytes from %u, not %u from %u", at, by_runs.length,
                           by_runs.distance, plain.length, plain.distance);
        at += plain.length;
        const bool skips = may_skip && plain.length > 12;
        for (size_t i = 0; skips && i < 2; i++)
            rdz_chains_skip(&chains[i], at);
        if (at > SIZE / 8 && at < SIZE / 4) /* as after stored blocks */
            at += SIZE / 2;
    }
}

Test(deflate_search, gives_the_same_matches_by_runs)
{
    rdz_random random = {3};
    const rdz_rows rows = {.data = malloc(SIZE), .size = SIZE};
    rdz_chains *chains = calloc(2, sizeof *chains);
    cr_assert(rows.data && chains);
    for (rdz_hash_kind hash = RDZ_HASH_ZLIB; hash <= RDZ_HASH_LIBDEFLATE; hash++)
        for (int may_skip = 0; may_skip < 2; may_skip++) {
            fill_with_runs(rows.data, &random);
            rdz_chains_setup setup = {
                .hash = hash, .max_distance = RDZ_WINDOW - 1, .may_skip = may_skip};
            rdz_chains_start(&chains[0], &rows, &setup);
            setup.is_thorough = true;
            rdz_chains_start(&chains[1], &rows, &setup);
            cr_assert(chains[1].use_runs && !chains[0].use_runs);
            compare_searches(chains, may_skip, &random);
        }
    free(chains);
    free(rows.data);
}
