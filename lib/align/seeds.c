/* A list of the best seeds. */
#include "lib/align/seeds.h"

#include "lib/base/integer.h"

void rdz_seeds_offer(rdz_seeds *seeds, const rdz_seed *seed)
{
    if (!rdz_seeds_want(seeds, seed->merit))
        return;
    seeds->count = rdz_min(seeds->count + 1, seeds->capacity);
    int i = seeds->count - 1;
    for (; i > 0 && seeds->at[i - 1].merit < seed->merit; i--)
        seeds->at[i] = seeds->at[i - 1];
    seeds->at[i] = *seed;
}
