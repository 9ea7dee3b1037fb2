/* WSQ FILES: The tables. */
#include "wsq.h"

enum {
    RESERVED = 256, /* the label of the leaf that is no symbol */
    LEAVES = 257,
    NONE = -1
};

/* The lightest tree but one. A label that no tree has is given a weight of 0. */
static Int lightest(const Int weight[LEAVES], Int but)
{
    Int found = NONE;
    for (Int label = 0; label < LEAVES; label++)
        if (weight[label] > 0 && label != but && (found == NONE || weight[label] <= weight[found]))
            found = label;
    return found;
}

/* The depth stays 0 for a symbol that has no leaf. */
static void find_depths(const Int F[256], Int depth[LEAVES])
{
    Int weight[LEAVES], tree[LEAVES]; /* by a tree's label, and the label of each leaf's tree */
    for (Int s = 0; s < LEAVES; s++) {
        weight[s] = s == RESERVED ? 1 : F[s];
        tree[s] = s;
        depth[s] = 0;
    }
    for (;;) {
        Int lighter = lightest(weight, NONE), other = lightest(weight, lighter);
        if (other == NONE)
            return;
        weight[lighter] += weight[other];
        weight[other] = 0;
        for (Int s = 0; s < LEAVES; s++)
            if (tree[s] == lighter || tree[s] == other) {
                tree[s] = lighter;
                depth[s]++;
            }
    }
}

static void make_usual(Table *table)
{
    Int depth[LEAVES], N[LEAVES] = {0}, greatest = 0;
    find_depths(table->F, depth);
    for (Int s = 0; s < LEAVES; s++) {
        N[depth[s]] += depth[s] > 0;
        greatest = max(greatest, depth[s]);
    }
    if (greatest == 0)
        return;
    for (Int i = greatest; i >= 17; i--)
        while (N[i] > 0) {
            Int j = i - 2;
            while (N[j] == 0)
                j--;
            N[i] -= 2;
            N[i - 1] += 1;
            N[j] -= 1;
            N[j + 1] += 2;
        }
    N[min(greatest, 16)]--;
    for (Int i = 1; i <= 16; i++)
        table->N[i] = N[i];
    for (Int i = 1; i <= greatest; i++)
        for (Int s = 0; s < RESERVED; s++)
            if (depth[s] == i)
                table->list[table->size++] = s;
}

/* Sorts symbols by a key, lowest first. Equals keep their order. */
static void sort(Int *symbols, Int count, const Int key[256])
{
    for (Int i = 1; i < count; i++)
        for (Int j = i; j > 0 && key[symbols[j - 1]] > key[symbols[j]]; j--) {
            Int lower = symbols[j];
            symbols[j] = symbols[j - 1];
            symbols[j - 1] = lower;
        }
}

static void read_counts(Code *code, Table *table)
{
    Int room = 0;
    table->size = 0;
    for (Int i = 1; i <= 16; i++) {
        table->N[i] += signed_number(code, 0);
        require(table->N[i] >= 0 && table->N[i] <= 255, "a count of codes is out of range");
        table->size += table->N[i];
        room += table->N[i] * power(16 - i);
    }
    require(table->size <= 256 && room <= power(16), "a Huffman table has too many codes");
}

static void read_symbols(Code *code, Table *table)
{
    Int by_value = bits(code, 1);
    Int L[256], left = 256, value[256], rarity[256];
    for (Int s = 0; s < 256; s++) {
        L[s] = value[s] = s;
        rarity[s] = -table->F[s];
    }
    sort(L, 256, rarity);
    Flag RANK = {{0, 0}};
    for (Int i = 0, r = 0; i < table->size; i++) {
        if (!flag(code, &RANK)) {
            if (rare(code)) {
                table->list[i] = bits(code, 8);
                continue;
            }
            r += signed_number(code, 1);
        }
        require(r >= 0 && r < left, "a symbol's rank is out of range");
        table->list[i] = L[r];
        left--;
        for (Int j = r; j < left; j++)
            L[j] = L[j + 1];
    }
    for (Int i = 1, first = 0; by_value && i <= 16; first += table->N[i++])
        sort(table->list + first, table->N[i], value);
}

void read_tables(Code *code, Outline *outline)
{
    Flag TABLE = {{0, 0}};
    for (Table *table = outline->table; table < outline->table + outline->tables; table++) {
        make_usual(table);
        if (!flag(code, &TABLE)) {
            read_counts(code, table);
            read_symbols(code, table);
        }
    }
}

void put_code(Output *out, const Table *table, Int symbol)
{
    const Int *listed = table->list;
    for (Int length = 1, word = 0; length <= 16; length++, word *= 2)
        for (Int i = 0; i < table->N[length]; i++, word++)
            if (*listed++ == symbol) {
                put(out, word, length);
                return;
            }
    refuse("a Huffman table lacks a symbol");
}
