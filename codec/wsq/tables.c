/* Codes the Huffman tables of a WSQ image, given how often each symbol occurs.
 *
 * NBIS follows the standard's procedure, so its tables cost one flag. Other encoders break ties in
 * other ways, but still give the shorter codes to the more frequent symbols. So their tables are
 * coded as changes to the usual counts of codes, and as ranks in the order of frequency. */
#include "codec/wsq/image.h"

#include <string.h>

enum {
    RANK_SCALE = 1
};

typedef struct {
    rdz_coder *coder;
    /* The symbols that the table has not listed yet, with the most frequent first. */
    uint8_t unlisted[RDZ_WSQ_SYMBOLS];
    int32_t unlisted_count;
    int32_t rank; /* of the latest symbol, among the unlisted ones */
    rdz_flag has_same_rank;
} ranking;

static void count_symbols(const rdz_wsq_file *file, size_t table, uint32_t counts[RDZ_WSQ_SYMBOLS])
{
    memset(counts, 0, RDZ_WSQ_SYMBOLS * sizeof *counts);
    size_t first = 0;
    for (size_t i = 0; i < file->segments.count; i++) {
        const rdz_wsq_scan *scan = &file->segments.items[i].scan;
        const size_t end = first + scan->token_count;
        if (scan->table == table)
            for (size_t at = first; at < end; at++)
                counts[rdz_wsq_symbol(file->tokens.items[at])]++;
        first = end;
    }
}

/* Sorts symbols by their keys, and keeps the order of equals. */
static void sort_symbols(uint8_t *symbols, unsigned count, const uint32_t keys[RDZ_WSQ_SYMBOLS])
{
    for (unsigned i = 1; i < count; i++) {
        const uint8_t symbol = symbols[i];
        unsigned at = i;
        for (; at > 0 && keys[symbols[at - 1]] > keys[symbol]; at--)
            symbols[at] = symbols[at - 1];
        symbols[at] = symbol;
    }
}

/* Sorts the symbols of each length. */
static void sort_table(rdz_wsq_table *table, const uint32_t keys[RDZ_WSQ_SYMBOLS])
{
    uint8_t *symbols = table->symbols;
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++) {
        sort_symbols(symbols, table->counts[length], keys);
        symbols += table->counts[length];
    }
}

static void sort_by_value(rdz_wsq_table *table)
{
    uint32_t keys[RDZ_WSQ_SYMBOLS];
    for (uint32_t symbol = 0; symbol < RDZ_WSQ_SYMBOLS; symbol++)
        keys[symbol] = symbol;
    sort_table(table, keys);
}

/* Slots are not compared. */
static bool have_same_codes(const rdz_wsq_table *a, const rdz_wsq_table *b)
{
    return memcmp(a->counts, b->counts, sizeof a->counts) == 0 &&
           memcmp(a->symbols, b->symbols, sizeof a->symbols) == 0;
}

/* False if the code gives counts that make no Huffman code. */
static bool code_lengths(rdz_coder *coder, const rdz_wsq_table *actual, rdz_wsq_table *table)
{
    for (unsigned length = 1; length <= RDZ_WSQ_CODE_BITS; length++) {
        int32_t count = table->counts[length];
        count += rdz_code_signed(coder, actual->counts[length] - count, 0);
        if (count < 0 || count > UINT8_MAX)
            return false;
        table->counts[length] = (uint8_t)count;
    }
    uint32_t codes[RDZ_WSQ_CODE_BITS + 1];
    return rdz_wsq_first_codes(table, codes);
}

/* False if the code gives a rank that no symbol has. */
static bool code_symbol(ranking *self, uint8_t actual, uint8_t *symbol)
{
    const uint8_t *found = memchr(self->unlisted, actual, (size_t)self->unlisted_count);
    const int32_t rank = found ? (int32_t)(found - self->unlisted) : -1;
    if (!rdz_code_flag(self->coder, &self->has_same_rank, rank == self->rank)) {
        if (rdz_code_rare(self->coder, !found)) { /* the table lists it again */
            *symbol = (uint8_t)rdz_code_bits(self->coder, actual, 8);
            return true;
        }
        self->rank += rdz_code_signed(self->coder, rank - self->rank, RANK_SCALE);
    }
    if (self->rank < 0 || self->rank >= self->unlisted_count)
        return false;
    uint8_t *listed = self->unlisted + self->rank;
    *symbol = *listed;
    self->unlisted_count--;
    memmove(listed, listed + 1, (size_t)(self->unlisted_count - self->rank));
    return true;
}

/* Some encoders list the symbols of each length by value. Those are ranked in the order of their
 * frequency all the same, and sorted afterwards. */
static bool code_symbols(rdz_coder *coder, const uint32_t counts[RDZ_WSQ_SYMBOLS],
                         rdz_wsq_table actual, rdz_wsq_table *table)
{
    ranking self = {.coder = coder, .unlisted_count = RDZ_WSQ_SYMBOLS};
    uint32_t rarity[RDZ_WSQ_SYMBOLS];
    for (unsigned symbol = 0; symbol < RDZ_WSQ_SYMBOLS; symbol++) {
        self.unlisted[symbol] = (uint8_t)symbol;
        rarity[symbol] = UINT32_MAX - counts[symbol];
    }
    sort_symbols(self.unlisted, RDZ_WSQ_SYMBOLS, rarity);

    rdz_wsq_table by_value = actual;
    sort_by_value(&by_value);
    const bool is_by_value = rdz_code_bits(coder, have_same_codes(&actual, &by_value), 1);
    if (is_by_value)
        sort_table(&actual, rarity);
    const unsigned size = rdz_wsq_table_size(table);
    for (unsigned i = 0; i < size; i++)
        if (!code_symbol(&self, actual.symbols[i], &table->symbols[i]))
            return false;
    if (is_by_value)
        sort_by_value(table);
    return true;
}

ridgez_status rdz_wsq_code_tables(wsq_job *job)
{
    static const rdz_wsq_table no_table;
    rdz_flag is_usual = {0};
    for (size_t i = 0; i < job->built.tables.count; i++) {
        const bool is_known = i < job->actual->tables.count;
        const rdz_wsq_table *actual = is_known ? &job->actual->tables.items[i] : &no_table;
        uint32_t counts[RDZ_WSQ_SYMBOLS];
        count_symbols(&job->built, i, counts);
        rdz_wsq_table table = rdz_wsq_usual_table(counts);
        if (!rdz_code_flag(&job->coder, &is_usual, have_same_codes(actual, &table))) {
            if (!code_lengths(&job->coder, actual, &table))
                return RIDGEZ_ERROR_DAMAGED;
            if (!code_symbols(&job->coder, counts, *actual, &table))
                return RIDGEZ_ERROR_DAMAGED;
        }
        table.slot = job->built.tables.items[i].slot;
        job->built.tables.items[i] = table;
    }
    return RIDGEZ_OK;
}
