/* Runs the first layer's bit inputs by table look-up; lookup.h has the idea. */
#include "tools/lab/train/lookup.h"

#include "tools/lab/train/matrix.h"

#include <string.h>

enum {
    AHEAD = 4, /* examples to prefetch */
    /* The spare row keeps the blank rows of all chunks from sharing one set of the cache. */
    TABLE_ROWS = CHUNK_VALUES + 1,
    VECTORS = 4,
    WIDTH = VECTORS * LANES /* units at a time, so that their tables stay in the cache */
};

typedef union {
    lanes vectors[VECTORS];
    float units[WIDTH];
} table_row;

#define EACH_VECTOR _Pragma("GCC unroll 4") for (size_t v = 0; v < VECTORS; v++)

/* One more row leaves room to align the tables. */
size_t lookup_table_size(size_t chunks)
{
    return (chunks * TABLE_ROWS + 1) * WIDTH;
}

static table_row *aligned_tables(const lookup *self)
{
    size_t padding = -(uintptr_t)self->tables % RDZ_CACHE_LINE;
    return (table_row *)(self->tables + padding / sizeof(float));
}

static size_t units_in_use(const lookup *self, size_t first)
{
    return self->units - first < WIDTH ? self->units - first : WIDTH;
}

/* Each bit doubles a chunk's table: the rows so far get a copy in which the bit is set and adds
 * half its weight, and in the rows themselves it is clear and subtracts as much. */
VECTORIZED static void fill_tables(const lookup *self, const float *weights, size_t used)
{
    table_row *table = aligned_tables(self);
    for (size_t chunk = 0; chunk < self->chunks; chunk++, table += TABLE_ROWS) {
        table[0] = (table_row){0};
        for (size_t bit = 0; bit < CHUNK_BITS; bit++) {
            table_row half = {0};
            for (size_t unit = 0; unit < used; unit++)
                half.units[unit] = weights[unit * self->inputs + chunk * CHUNK_BITS + bit] / 2;
            size_t count = (size_t)1 << bit;
            for (size_t lower = 0; lower < count; lower++)
                EACH_VECTOR
                {
                    table[count + lower].vectors[v] = table[lower].vectors[v] + half.vectors[v];
                    table[lower].vectors[v] -= half.vectors[v];
                }
        }
    }
}

/* Even and odd chunks have separate sums, so that one addition need not wait for the last. */
VECTORIZED static void add_table_rows(const lookup *self, float *sums, size_t used)
{
    const uint8_t *values = self->values;
    size_t chunks = self->chunks;
    const table_row *tables = aligned_tables(self);
    for (size_t example = 0; example < self->examples; example++, sums += self->units) {
        const table_row *table = tables;
        __builtin_prefetch(sums + AHEAD * self->units);
        lanes even[VECTORS] = {0}, odd[VECTORS] = {0};
        for (size_t chunk = 0; chunk < chunks; chunk += 2, table += 2 * TABLE_ROWS, values += 2)
            EACH_VECTOR
            {
                even[v] += table[values[0]].vectors[v];
                odd[v] += table[TABLE_ROWS + values[1]].vectors[v];
            }
        table_row total;
        EACH_VECTOR total.vectors[v] = even[v] + odd[v];
        for (size_t unit = 0; unit < used; unit++)
            sums[unit] += total.units[unit];
    }
}

void lookup_forward(const lookup *self, const float *weights, float *sums)
{
    for (size_t first = 0; first < self->units; first += WIDTH) {
        fill_tables(self, weights + first * self->inputs, units_in_use(self, first));
        add_table_rows(self, sums + first, units_in_use(self, first));
    }
}

/* Adds each example's errors to the table rows that it looked up. Lanes past the last unit read
 * whatever follows it, and drain_tables ignores them. */
VECTORIZED static void spread_errors(const lookup *self, const float *errors)
{
    const uint8_t *values = self->values;
    size_t chunks = self->chunks;
    table_row *tables = aligned_tables(self);
    memset(self->tables, 0, lookup_table_size(chunks) * sizeof(float));
    for (size_t example = 0; example < self->examples; example++, errors += self->units) {
        __builtin_prefetch(errors + AHEAD * self->units);
        lanes error[VECTORS];
        EACH_VECTOR error[v] = ((const lanes *)errors)[v];
        table_row *table = tables;
        for (size_t chunk = 0; chunk < chunks; chunk++, table += TABLE_ROWS) {
            table_row *row = table + *values++;
            EACH_VECTOR row->vectors[v] += error[v];
        }
    }
}

/* Reverses fill_tables. A bit's gradient is half the errors where it was set, less half of those
 * where it was clear. Adding the two halves of the table then removes that bit. */
VECTORIZED static void drain_tables(const lookup *self, float scale, float *gradients, size_t used)
{
    table_row *table = aligned_tables(self);
    for (size_t chunk = 0; chunk < self->chunks; chunk++, table += TABLE_ROWS)
        for (size_t bit = CHUNK_BITS; bit--;) {
            lanes sums[VECTORS] = {0};
            size_t count = (size_t)1 << bit;
            for (size_t lower = 0; lower < count; lower++)
                EACH_VECTOR
                {
                    sums[v] += table[count + lower].vectors[v] - table[lower].vectors[v];
                    table[lower].vectors[v] += table[count + lower].vectors[v];
                }
            table_row difference;
            EACH_VECTOR difference.vectors[v] = sums[v];
            for (size_t unit = 0; unit < used; unit++)
                gradients[unit * self->inputs + chunk * CHUNK_BITS + bit] +=
                    difference.units[unit] * scale / 2;
        }
}

void lookup_backward(const lookup *self, const float *errors, float scale, float *gradients)
{
    for (size_t first = 0; first < self->units; first += WIDTH) {
        spread_errors(self, errors + first);
        drain_tables(self, scale, gradients + first * self->inputs, units_in_use(self, first));
    }
}
