/* The first layer's bit inputs by table look-up. */
#include "tools/train/lookup.h"

#include "lib/net/net.h"

#include <string.h>

/* Only sums of floats, lane by lane, so every clone gives the same result. */
#if defined(HAVE_X86) && defined(__GLIBC__)
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

enum {
    AHEAD = 4, /* examples to prefetch; the buffers run on past the last */
    LANES = 16 /* units at a time, so that their tables stay in the cache */
};

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

size_t lookup_table_size(size_t chunks)
{
    return (chunks * RDZ_TABLE_ROWS + 1) * LANES;
}

static lanes *aligned_tables(const lookup *self)
{
    return (lanes *)(self->tables + -(uintptr_t)self->tables % sizeof(lanes) / sizeof(float));
}

static size_t lanes_in_use(const lookup *self, size_t first)
{
    return self->units - first < LANES ? self->units - first : LANES;
}

WIDEST static void fill_tables(const lookup *self, const float *weights, size_t used)
{
    lanes *table = aligned_tables(self);
    for (size_t chunk = 0; chunk < self->chunks; chunk++, table += RDZ_TABLE_ROWS) {
        table[0] = (lanes){0};
        for (size_t bit = 0; bit < RDZ_CHUNK_BITS; bit++) {
            lanes half = {0};
            for (size_t lane = 0; lane < used; lane++)
                half[lane] = weights[lane * self->inputs + chunk * RDZ_CHUNK_BITS + bit] / 2;
            for (size_t lower = 0, count = (size_t)1 << bit; lower < count; lower++) {
                table[count + lower] = table[lower] + half;
                table[lower] -= half;
            }
        }
    }
}

WIDEST static void add_rows(const lookup *self, float *sums, size_t used)
{
    const uint8_t *values = self->values;
    size_t chunks = self->chunks;
    lanes *tables = aligned_tables(self);
    for (size_t example = 0; example < self->examples; example++, sums += self->units) {
        const lanes *table = tables;
        __builtin_prefetch(sums + AHEAD * self->units);
        lanes even = {0}, odd = {0};
        for (size_t chunk = 0; chunk < chunks; chunk += 2, table += 2 * RDZ_TABLE_ROWS) {
            even += table[*values++];
            odd += table[RDZ_TABLE_ROWS + *values++];
        }
        if (used == LANES)
            *(lanes *)sums += even + odd;
        else
            for (size_t lane = 0; lane < used; lane++)
                sums[lane] += even[lane] + odd[lane];
    }
}

void lookup_forward(const lookup *self, const float *weights, float *sums)
{
    for (size_t first = 0; first < self->units; first += LANES) {
        fill_tables(self, weights + first * self->inputs, lanes_in_use(self, first));
        add_rows(self, sums + first, lanes_in_use(self, first));
    }
}

WIDEST static void spread_errors(const lookup *self, const float *errors, size_t used)
{
    const uint8_t *values = self->values;
    size_t chunks = self->chunks;
    lanes *tables = aligned_tables(self);
    memset(self->tables, 0, lookup_table_size(chunks) * sizeof(float));
    for (size_t example = 0; example < self->examples; example++, errors += self->units) {
        __builtin_prefetch(errors + AHEAD * self->units);
        lanes *table = tables, error = {0};
        if (used == LANES)
            error = *(const lanes *)errors;
        else
            memcpy(&error, errors, used * sizeof *errors);
        for (size_t chunk = 0; chunk < chunks; chunk += 2, table += 2 * RDZ_TABLE_ROWS) {
            table[*values++] += error;
            table[RDZ_TABLE_ROWS + *values++] += error;
        }
    }
}

/* The reverse of fill_tables. */
WIDEST static void drain_tables(const lookup *self, float scale, float *gradients, size_t used)
{
    lanes *table = aligned_tables(self);
    for (size_t chunk = 0; chunk < self->chunks; chunk++, table += RDZ_TABLE_ROWS)
        for (size_t bit = RDZ_CHUNK_BITS; bit--;) {
            lanes difference = {0};
            for (size_t lower = 0, count = (size_t)1 << bit; lower < count; lower++) {
                difference += table[count + lower] - table[lower];
                table[lower] += table[count + lower];
            }
            for (size_t lane = 0; lane < used; lane++)
                gradients[lane * self->inputs + chunk * RDZ_CHUNK_BITS + bit] +=
                    difference[lane] * scale / 2;
        }
}

void lookup_backward(const lookup *self, const float *errors, float scale, float *gradients)
{
    for (size_t first = 0; first < self->units; first += LANES) {
        spread_errors(self, errors + first, lanes_in_use(self, first));
        drain_tables(self, scale, gradients + first * self->inputs, lanes_in_use(self, first));
    }
}
