/* Predicts the header of a dynamic block, and codes the corrections.
 *
 * A header is a function of how often the block uses each symbol, so once the tokens are known it
 * should cost next to nothing. But many Huffman codes are equally short, and the prediction holds
 * only if it breaks each tie as the writer did. So the format fixes every step here, down to the
 * order of the comparisons in the heap. */
#include "codec/recipe/packings/deflate/predict.h"

#include "lib/base/integer.h"

enum {
    MAX_NODES = 2 * RDZ_LITERAL_SYMBOLS, /* the symbols come first, and then the joins */
    TIE_BITS = 16,
    WORD_LENGTH_BITS = 4, /* of the literal and distance codes */
    RUN_KIND_BITS = 2
};

/* A binary heap of tree nodes, with the least key on top. A key is the node's weight, followed by
 * TIE_BITS that break ties: zlib uses the node's height, and libdeflate its number. */
typedef struct {
    uint64_t keys[MAX_NODES];                /* by node */
    uint16_t nodes[RDZ_LITERAL_SYMBOLS + 1]; /* the top is at index 1 */
    unsigned size;
} node_heap;

/* A Huffman tree. Join j is the node `symbols` + j, and joins the nodes children[2j] and [2j
 * + 1]. */
typedef struct {
    unsigned symbols, joins;
    uint16_t children[MAX_NODES];
} huffman_tree;

static void sift_down(node_heap *heap, unsigned at)
{
    const uint64_t *keys = heap->keys;
    uint16_t *nodes = heap->nodes;
    uint16_t node = nodes[at];
    while (2 * at <= heap->size) {
        unsigned child = 2 * at;
        if (child < heap->size && keys[nodes[child + 1]] <= keys[nodes[child]])
            child++;
        if (keys[node] <= keys[nodes[child]])
            break;
        nodes[at] = nodes[child];
        at = child;
    }
    nodes[at] = node;
}

static void replace_top(node_heap *heap, unsigned node)
{
    heap->nodes[1] = (uint16_t)node;
    sift_down(heap, 1);
}

static void fill_heap(node_heap *heap, const uint32_t *counts, unsigned symbols, bool libdeflate)
{
    heap->size = 0;
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        uint64_t weight = counts[symbol] ? counts[symbol] : 1;
        heap->keys[symbol] = weight << TIE_BITS | (libdeflate ? symbol : 0);
        if (counts[symbol])
            heap->nodes[++heap->size] = (uint16_t)symbol;
    }

    /* A code needs two words, so the writers add symbols that the block does not use. */
    if (heap->size == 0)
        heap->nodes[++heap->size] = 0;
    if (heap->size == 1) {
        unsigned next = heap->nodes[1] + 1U;
        unsigned last_to_add = libdeflate ? 1 : 2;
        heap->nodes[++heap->size] = (uint16_t)(next <= last_to_add ? next : 0);
    }
    for (unsigned at = heap->size / 2; at > 0; at--)
        sift_down(heap, at);
}

/* Huffman's algorithm: joins the two lightest nodes until only one is left. */
static void build_tree(const uint32_t *counts, unsigned symbols, bool libdeflate,
                       huffman_tree *tree)
{
    node_heap heap = {0};
    fill_heap(&heap, counts, symbols, libdeflate);
    tree->symbols = symbols;
    for (tree->joins = 0; heap.size > 1; tree->joins++) {
        uint16_t *children = &tree->children[2 * tree->joins];
        children[0] = heap.nodes[1];
        heap.size--;
        replace_top(&heap, heap.nodes[heap.size + 1]);
        children[1] = heap.nodes[1];

        uint64_t first = heap.keys[children[0]];
        uint64_t second = heap.keys[children[1]];
        uint64_t weight = (first >> TIE_BITS) + (second >> TIE_BITS);
        unsigned height = 1 + (unsigned)rdz_max((uint16_t)first, (uint16_t)second);
        unsigned join = symbols + tree->joins;
        heap.keys[join] = weight << TIE_BITS | (libdeflate ? join : height);
        replace_top(&heap, join);
    }
}

/* Gives the symbols of a tree that is too deep new lengths, none of them over the limit. */
static void limit_lengths(const huffman_tree *tree, const uint16_t *depths, unsigned limit,
                          uint8_t *lengths)
{
    /* The tree is grown again from its root, counting only the leaves at each depth. Each join
     * splits a leaf in two. A join that is too deep splits the deepest leaf that may be split. */
    unsigned leaves[RDZ_MAX_WORD_BITS + 1] = {[0] = 1};
    for (unsigned join = tree->joins; join-- > 0;) {
        unsigned depth = depths[tree->symbols + join];
        while (depth >= limit || !leaves[depth])
            depth--;
        leaves[depth]--;
        leaves[depth + 1] += 2;
    }

    /* The symbols that were joined first are the rarest, and get the deepest leaves. */
    unsigned length = limit;
    for (unsigned i = 0; i < 2 * tree->joins; i++) {
        unsigned node = tree->children[i];
        if (node >= tree->symbols)
            continue;
        while (!leaves[length])
            length--;
        leaves[length]--;
        lengths[node] = (uint8_t)length;
    }
}

static void predict_lengths(const uint32_t *counts, unsigned symbols, bool libdeflate,
                            unsigned limit, uint8_t *lengths)
{
    huffman_tree tree;
    build_tree(counts, symbols, libdeflate, &tree);
    uint16_t depths[MAX_NODES] = {0};
    for (unsigned join = tree.joins; join-- > 0;) {
        uint16_t below = (uint16_t)(depths[symbols + join] + 1);
        depths[tree.children[2 * join]] = below;
        depths[tree.children[2 * join + 1]] = below;
    }
    bool too_deep = false;
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        lengths[symbol] = (uint8_t)depths[symbol];
        too_deep |= depths[symbol] > limit;
    }
    if (too_deep)
        limit_lengths(&tree, depths, limit, lengths);
}

typedef struct {
    rdz_coder *coder;
    rdz_block_header_model *model;
    bool libdeflate;
} header_job;

/* Codes the word lengths of one code, each of which fits in `bits`. Returns false if a symbol that
 * is used gets no word. */
static bool code_lengths(const header_job *job, const uint32_t *counts, unsigned bits,
                         rdz_huffman_code *code)
{
    uint8_t predicted[RDZ_LITERAL_SYMBOLS];
    predict_lengths(counts, code->size, job->libdeflate, (1U << bits) - 1, predicted);
    for (unsigned symbol = 0; symbol < code->size; symbol++) {
        rdz_flag *holds = &job->model->length_holds[predicted[symbol] > 0];
        code->lengths[symbol] =
            (uint8_t)rdz_correct(job->coder, holds, code->lengths[symbol], predicted[symbol], bits);
        if (counts[symbol] && !code->lengths[symbol])
            return false;
    }
    rdz_assign_words(code);
    return true;
}

/* Codes how many of a code's lengths the header lists. Writers stop after the last that is
 * not 0. */
static unsigned code_listed(const header_job *job, unsigned actual, const rdz_huffman_code *code,
                            unsigned minimum, unsigned bits)
{
    bool reordered = code->size == RDZ_RUN_SYMBOLS;
    unsigned predicted = code->size;
    for (; predicted > minimum; predicted--) {
        unsigned symbol = reordered ? rdz_run_code_order[predicted - 1] : predicted - 1;
        if (code->lengths[symbol])
            break;
    }
    return minimum + rdz_correct(job->coder, &job->model->listed_holds, actual - minimum,
                                 predicted - minimum, bits);
}

/* Predicts the symbol of the run code that starts at entry `at` of the list, and tells how many
 * entries from there on are equal. Writers take the longest run that they can. zlib's runs do not
 * cross from the literal code to the distance code. */
static unsigned predict_run(rdz_block_codes *codes, bool libdeflate, unsigned at, unsigned *equal)
{
    unsigned start = 0;
    unsigned end = codes->listed_literals + codes->listed_distances;
    if (!libdeflate && at < codes->listed_literals)
        end = codes->listed_literals;
    else if (!libdeflate)
        start = codes->listed_literals;

    unsigned length = *rdz_listed_length(codes, at);
    unsigned run = 1;
    while (at + run < end && *rdz_listed_length(codes, at + run) == length)
        run++;
    *equal = run;

    if (!length && run >= rdz_shortest_run(RDZ_MANY_ZEROS))
        return RDZ_MANY_ZEROS;
    if (!length && run >= rdz_shortest_run(RDZ_FEW_ZEROS))
        return RDZ_FEW_ZEROS;
    bool repeats = at > start && *rdz_listed_length(codes, at - 1) == length;
    return repeats && run >= rdz_shortest_run(RDZ_REPEAT) ? RDZ_REPEAT : length;
}

/* The lengths are already known, so only a symbol's kind is coded: 0 for a single length, and 1 to
 * 3 for the three runs. */
static unsigned kind_of(unsigned symbol)
{
    return symbol < RDZ_REPEAT ? 0 : symbol - RDZ_REPEAT + 1;
}

static rdz_length_run code_run(const header_job *job, rdz_block_codes *codes, unsigned at,
                               rdz_length_run actual)
{
    unsigned equal;
    unsigned predicted = predict_run(codes, job->libdeflate, at, &equal);
    unsigned kind = rdz_correct(job->coder, &job->model->run_holds, kind_of(actual.symbol),
                                kind_of(predicted), RUN_KIND_BITS);
    if (!kind)
        return (rdz_length_run){.symbol = *rdz_listed_length(codes, at)};

    unsigned symbol = RDZ_REPEAT + kind - 1;
    unsigned bits = rdz_run_extra_bits(symbol);
    int32_t beyond_shortest = (int32_t)equal - (int32_t)rdz_shortest_run(symbol);
    uint32_t longest = (uint32_t)rdz_clamp(beyond_shortest, 0, (1 << bits) - 1);
    uint32_t extra = rdz_correct(job->coder, &job->model->extra_holds, actual.extra, longest, bits);
    return (rdz_length_run){(uint8_t)symbol, (uint8_t)extra};
}

/* Codes how the header cuts its list of lengths into runs, and counts the symbols of those. */
static void code_runs(const header_job *job, rdz_block_codes *codes,
                      uint32_t counts[RDZ_RUN_SYMBOLS])
{
    unsigned total = codes->listed_literals + codes->listed_distances;
    codes->run_count = 0;
    for (unsigned at = 0; at < total;) {
        rdz_length_run *run = &codes->run_list[codes->run_count++];
        *run = code_run(job, codes, at, *run);
        counts[run->symbol]++;
        at += rdz_shortest_run(run->symbol) + run->extra;
    }
}

bool rdz_code_block_header(rdz_coder *coder, rdz_block_header_model *model, bool libdeflate,
                           const rdz_symbol_counts *counts, rdz_block_codes *codes)
{
    const header_job job = {coder, model, libdeflate};
    if (!rdz_coder_encodes(coder))
        rdz_clear_codes(codes);
    if (!code_lengths(&job, counts->literals, WORD_LENGTH_BITS, &codes->literals))
        return false;
    if (!code_lengths(&job, counts->distances, WORD_LENGTH_BITS, &codes->distances))
        return false;
    codes->listed_literals = code_listed(&job, codes->listed_literals, &codes->literals,
                                         RDZ_MIN_LISTED_LITERALS, RDZ_LISTED_LITERALS_BITS);
    codes->listed_distances = code_listed(&job, codes->listed_distances, &codes->distances,
                                          RDZ_MIN_LISTED_DISTANCES, RDZ_LISTED_DISTANCES_BITS);
    uint32_t run_counts[RDZ_RUN_SYMBOLS] = {0};
    code_runs(&job, codes, run_counts);
    if (!code_lengths(&job, run_counts, RDZ_RUN_WORD_LENGTH_BITS, &codes->runs))
        return false;
    codes->listed_runs = code_listed(&job, codes->listed_runs, &codes->runs, RDZ_MIN_LISTED_RUNS,
                                     RDZ_LISTED_RUNS_BITS);
    return true;
}
