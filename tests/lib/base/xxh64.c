/* XXH64 against the answers of the xxHash library 0.8.1. */
#include "lib/base/xxh64.h"

#include <criterion/criterion.h>

enum {
    LONGEST = 1000
};

/* Of the first so many bytes that `fill` gives. The sizes reach every branch. */
static const struct {
    size_t size;
    uint64_t sum;
} answers[] = {
    {0, UINT64_C(0xef46db3751d8e999)},    {1, UINT64_C(0x0249ac40cbc8f63e)},
    {4, UINT64_C(0x9e66a8651355776a)},    {8, UINT64_C(0x030590c0b0bda645)},
    {15, UINT64_C(0x500866dd1a5b78b9)},   {31, UINT64_C(0x24cba9e97909f6d5)},
    {32, UINT64_C(0x05a542ff9f738b19)},   {33, UINT64_C(0x8c107c0c624e14a5)},
    {64, UINT64_C(0xbcc7c85f8cc62eb8)},   {95, UINT64_C(0x0c27c1f1e7a51d29)},
    {1000, UINT64_C(0x20fa37f824271445)},
};

static void fill(uint8_t data[LONGEST])
{
    for (size_t i = 0; i < LONGEST; i++)
        data[i] = (uint8_t)(i * i + 200);
}

static uint64_t sum_in_pieces(const uint8_t *data, size_t size, size_t piece)
{
    rdz_xxh64 state;
    rdz_xxh64_start(&state);
    for (size_t done = 0; done < size; done += piece)
        rdz_xxh64_add(&state, data + done, size - done < piece ? size - done : piece);
    return rdz_xxh64_sum(&state);
}

Test(xxh64, pieces_of_any_size_give_the_known_answers)
{
    uint8_t data[LONGEST];
    fill(data);
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        for (size_t piece = 1; piece <= LONGEST; piece++)
            cr_assert(sum_in_pieces(data, answers[i].size, piece) == answers[i].sum,
                      "%zu bytes in pieces of %zu", answers[i].size, piece);
}
