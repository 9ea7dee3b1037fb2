/* DEFLATE IN RECIPES: Predicting the codes. */
#include "recipe.h"

typedef struct {
    Int weight, height, parent;
} Node;

/* The symbols are its first nodes, and the joins follow. */
typedef struct {
    bool libdeflate;
    Node nodes[2 * 288];
    Int node_count, h[289], size, taken[2 * 288], taken_count;
} Tree;

static const Int header_order[19] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                     11, 4,  12, 3, 13, 2, 14, 1, 15};

static bool at_most(const Tree *t, Int a, Int b)
{
    if (t->nodes[a].weight != t->nodes[b].weight)
        return t->nodes[a].weight < t->nodes[b].weight;
    return t->libdeflate ? a <= b : t->nodes[a].height <= t->nodes[b].height;
}

static void sift(Tree *t, Int i)
{
    for (Int *h = t->h, j; 2 * i <= t->size; i = j) {
        j = 2 * i + (2 * i < t->size && at_most(t, h[2 * i + 1], h[2 * i]));
        Int node = h[i];
        if (at_most(t, node, h[j]))
            break;
        h[i] = h[j];
        h[j] = node;
    }
}

static void build(Tree *t, const Huffman *huffman)
{
    Int *h = t->h;
    for (Int s = 0; s < huffman->size; s++) {
        t->nodes[t->node_count++].weight = max(huffman->count[s], 1);
        if (huffman->count[s])
            h[++t->size] = s;
    }
    if (t->size == 0)
        h[++t->size] = 0;
    if (t->size == 1)
        h[++t->size] = h[1] + 1 <= (t->libdeflate ? 1 : 2) ? h[1] + 1 : 0;
    for (Int i = t->size / 2; i >= 1; i--)
        sift(t, i);
    while (t->size > 1) {
        Node *a = &t->nodes[t->taken[t->taken_count++] = h[1]];
        h[1] = h[t->size--];
        sift(t, 1);
        Node *b = &t->nodes[t->taken[t->taken_count++] = h[1]];
        a->parent = b->parent = h[1] = t->node_count++;
        t->nodes[h[1]] = (Node){a->weight + b->weight, 1 + max(a->height, b->height), 0};
        sift(t, 1);
    }
}

static Int depth(const Tree *t, Int node)
{
    return t->nodes[node].parent ? 1 + depth(t, t->nodes[node].parent) : 0;
}

static void limit_lengths(const Tree *t, Int symbols, Int limit, Int *predicted)
{
    Int have[16] = {1};
    for (Int join = t->node_count - 1; join >= symbols; join--) {
        Int length = min(limit - 1, depth(t, join));
        while (length > 0 && !have[length])
            length--;
        have[length]--;
        have[length + 1] += 2;
    }
    for (Int i = 0, length = limit; i < t->taken_count; i++)
        if (t->taken[i] < symbols) {
            while (length > 0 && !have[length])
                length--;
            have[length]--;
            predicted[t->taken[i]] = length;
        }
}

void assign_words(Huffman *huffman)
{
    for (Int length = 1, word = 0; length <= 15; length++, word *= 2)
        for (Int s = 0; s < huffman->size; s++)
            if (huffman->length[s] == length)
                huffman->word[s] = word++;
}

void put_symbol(Output *out, const Huffman *huffman, Int symbol)
{
    for (Int i = huffman->length[symbol] - 1; i >= 0; i--)
        put_low(out, huffman->word[symbol] >> i, 1);
}

static void lengths(Code *code, CodeFlags *kept, bool libdeflate, Huffman *huffman, Int n)
{
    Tree tree = {.libdeflate = libdeflate};
    Int q[288] = {0}, deepest = 0;
    build(&tree, huffman);
    for (Int s = 0; s < huffman->size; s++)
        deepest = max(deepest, q[s] = depth(&tree, s));
    if (deepest > power(n) - 1)
        limit_lengths(&tree, huffman->size, power(n) - 1, q);
    for (Int s = 0; s < huffman->size; s++) {
        huffman->length[s] = fix(code, &kept->CODE_LENGTH[q[s] > 0], q[s], n);
        require(huffman->length[s] || !huffman->count[s], "a symbol has no word");
    }
    assign_words(huffman);
}

static Int listed(Code *code, CodeFlags *kept, const Huffman *huffman, Int least, Int n)
{
    Int k = 0;
    for (Int i = 0; i < huffman->size; i++)
        if (huffman->length[huffman->size == 19 ? header_order[i] : i])
            k = i + 1;
    return least + fix(code, &kept->LISTED, max(k - least, 0), n);
}

void read_codes(Code *code, CodeFlags *kept, bool libdeflate, Huffman *literals, Huffman *distances,
                Output *header)
{
    static const Int base[4] = {1, 3, 3, 11}, extra_bits[4] = {0, 2, 3, 7};
    lengths(code, kept, libdeflate, literals, 4);
    lengths(code, kept, libdeflate, distances, 4);
    Int A = listed(code, kept, literals, 257, 5), B = listed(code, kept, distances, 1, 5);
    Int L[320] = {0}, symbols[320], extras[320], count = 0;
    for (Int i = 0; i < A + B; i++)
        L[i] = i < A ? literals->length[i] : distances->length[i - A];
    Huffman own = {.size = 19};
    for (Int i = 0; i < A + B; count++) {
        Int r = 1, kind = 0;
        while (i + r < (!libdeflate && i < A ? A : A + B) && L[i + r] == L[i])
            r++;
        if (r >= 3 && L[i] == 0)
            kind = 2 + (r >= 11);
        else if (r >= 3 && i > 0 && L[i - 1] == L[i] && (libdeflate || i != A))
            kind = 1;
        kind = fix(code, &kept->KIND, kind, 2);
        Int n = extra_bits[kind];
        extras[count] =
            kind ? fix(code, &kept->EXTRA, clamp(r - base[kind], 0, power(n) - 1), n) : 0;
        symbols[count] = kind ? 15 + kind : L[i];
        own.count[symbols[count]]++;
        i += base[kind] + extras[count];
    }
    lengths(code, kept, libdeflate, &own, 3);
    Int C = listed(code, kept, &own, 4, 4);

    put_low(header, A - 257, 5);
    put_low(header, B - 1, 5);
    put_low(header, C - 4, 4);
    for (Int i = 0; i < C; i++)
        put_low(header, own.length[header_order[i]], 3);
    for (Int i = 0; i < count; i++) {
        put_symbol(header, &own, symbols[i]);
        put_low(header, extras[i], extra_bits[max(symbols[i] - 15, 0)]);
    }
}
