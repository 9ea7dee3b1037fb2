/* The Huffman tables of the tests' WSQ encoder. The standard's procedure is written here as its
 * flow charts have it, and shares nothing with the codec's. */
#include "tests/support/wsq.h"

enum {
    RESERVED = SAMPLE_SYMBOLS,
    MAX_SIZE = 64,
    LAST_SYMBOL = 254,
    NONE = -1
};

/* The least frequent symbol but the excluded one; of equals, the highest. */
static int least_frequent(const uint32_t *frequencies, int excluded)
{
    int least = NONE;
    for (int symbol = 0; symbol <= RESERVED; symbol++) {
        if (!frequencies[symbol] || symbol == excluded)
            continue;
        if (least == NONE || frequencies[symbol] <= frequencies[least])
            least = symbol;
    }
    return least;
}

/* Makes the codes of a chain of symbols one bit longer, and returns its last. */
static int lengthen(int symbol, const int *others, unsigned *sizes)
{
    sizes[symbol]++;
    while (others[symbol] != NONE) {
        symbol = others[symbol];
        sizes[symbol]++;
    }
    return symbol;
}

static void find_code_sizes(const uint32_t *counts, unsigned *sizes)
{
    uint32_t frequencies[RESERVED + 1];
    int others[RESERVED + 1];
    for (int symbol = 0; symbol <= RESERVED; symbol++) {
        frequencies[symbol] = symbol == RESERVED ? 1 : counts[symbol];
        others[symbol] = NONE;
    }
    for (;;) {
        const int first = least_frequent(frequencies, NONE);
        const int second = least_frequent(frequencies, first);
        if (second == NONE)
            return;
        frequencies[first] += frequencies[second];
        frequencies[second] = 0;
        const int last = lengthen(first, others, sizes);
        lengthen(second, others, sizes);
        others[last] = second;
    }
}

static void shorten_long_codes(unsigned *bits)
{
    for (int size = MAX_SIZE; size > SAMPLE_CODE_BITS; size--) {
        for (; bits[size]; bits[size] -= 2) {
            int prefix = size - 2;
            while (!bits[prefix])
                prefix--;
            bits[size - 1]++;
            bits[prefix + 1] += 2;
            bits[prefix]--;
        }
    }
}

/* The reserved symbol still has its code, which is the last. */
static sample_table table_with_reserved_code(const uint32_t *counts)
{
    sample_table table = {0};
    unsigned sizes[RESERVED + 1] = {0};
    unsigned bits[MAX_SIZE + 1] = {0};
    find_code_sizes(counts, sizes);
    for (unsigned size = 1; size <= MAX_SIZE; size++) {
        for (int symbol = 0; symbol <= RESERVED; symbol++) {
            bits[size] += sizes[symbol] == size;
            if (sizes[symbol] == size && symbol != RESERVED)
                table.symbols[table.size++] = (uint8_t)symbol;
        }
    }
    shorten_long_codes(bits);
    for (int size = 1; size <= SAMPLE_CODE_BITS; size++)
        table.counts[size] = bits[size];
    return table;
}

static void drop_last_code(sample_table *table)
{
    int size = SAMPLE_CODE_BITS;
    while (!table->counts[size])
        size--;
    table->counts[size]--;
}

/* The last code becomes one of 16 bits, so that padding is not taken for it, and goes to symbol 0.
 */
static void order_by_count(sample_table *table, const uint32_t *counts)
{
    bool is_listed[SAMPLE_SYMBOLS] = {0};
    for (unsigned i = 0; i < table->size; i++) {
        int most = 0;
        for (int symbol = 1; symbol < SAMPLE_SYMBOLS; symbol++)
            if (!is_listed[symbol] && counts[symbol] > counts[most])
                most = symbol;
        is_listed[most] = true;
        table->symbols[i] = (uint8_t)most;
    }
    table->counts[SAMPLE_CODE_BITS]++;
    table->symbols[table->size++] = 0;
}

static sample_table flat_table(unsigned bits)
{
    sample_table table = {0};
    for (unsigned symbol = 1; symbol <= LAST_SYMBOL; symbol++)
        table.symbols[table.size++] = (uint8_t)symbol;
    if (bits > 8)
        table.symbols[table.size++] = 1;
    table.counts[bits] = table.size;
    return table;
}

sample_table make_sample_table(sample_tables kind, const uint32_t counts[SAMPLE_SYMBOLS])
{
    if (kind == TABLES_OF_8_BITS || kind == TABLES_OF_9_BITS)
        return flat_table(kind == TABLES_OF_8_BITS ? 8 : 9);
    sample_table table = table_with_reserved_code(counts);
    if (table.size)
        drop_last_code(&table);
    if (kind == TABLES_BY_COUNT)
        order_by_count(&table, counts);
    return table;
}
