/* Predicts the header of a dynamic block. */
#include "codec/recipe/deflate/huffman.h"

#include "lib/base/integer.h"

enum {
    NODES = 2 * RDZ_LITERAL_SYMBOLS
};

/* A binary heap of tree nodes, from index 1. A key is a weight and, below it, what breaks ties. */
typedef struct {
    uint64_t keys[NODES];
    uint16_t nodes[RDZ_LITERAL_SYMBOLS + 1];
    unsigned size;
} heap;

static void sift_down(heap *queue, unsigned at)
{
    uint16_t *nodes = queue->nodes, node = nodes[at];
    for (unsigned child; (child = 2 * at) <= queue->size; at = child) {
        child += child < queue->size && queue->keys[nodes[child + 1]] <= queue->keys[nodes[child]];
        if (queue->keys[node] <= queue->keys[nodes[child]])
            break;
        nodes[at] = nodes[child];
    }
    nodes[at] = node;
}

/* Huffman's algorithm. Gives the nodes in the order in which they were joined, two by two, and the
 * number of joins. zlib breaks ties by height, and libdeflate by number. */
static unsigned join_nodes(const uint32_t *counts, unsigned size, bool libdeflate,
                           uint16_t joined[NODES])
{
    heap queue = {0};
    for (unsigned s = 0; s < size; s++)
        if (counts[s])
            queue.nodes[++queue.size] = (uint16_t)s;
    while (queue.size < 2) { /* a code needs two words */
        unsigned next = queue.size ? queue.nodes[1] + 1U : 0;
        queue.nodes[++queue.size] = (uint16_t)(next <= (libdeflate ? 1U : 2U) ? next : 0);
    }
    for (unsigned s = 0; s < size; s++)
        queue.keys[s] = (uint64_t)(counts[s] ? counts[s] : 1) << 16 | (libdeflate ? s : 0);
    for (unsigned at = queue.size / 2; at; at--)
        sift_down(&queue, at);
    unsigned joins = 0;
    for (; queue.size > 1; joins++) {
        uint64_t first = queue.keys[joined[2 * joins] = queue.nodes[1]];
        queue.nodes[1] = queue.nodes[queue.size--];
        sift_down(&queue, 1);
        uint64_t second = queue.keys[joined[2 * joins + 1] = queue.nodes[1]];
        unsigned height = 1 + (unsigned)rdz_max((uint16_t)first, (uint16_t)second);
        queue.keys[size + joins] =
            ((first >> 16) + (second >> 16)) << 16 | (libdeflate ? size + joins : height);
        queue.nodes[1] = (uint16_t)(size + joins);
        sift_down(&queue, 1);
    }
    return joins;
}

static void predict_lengths(const uint32_t *counts, unsigned size, bool libdeflate, unsigned limit,
                            uint8_t *lengths)
{
    uint16_t joined[NODES], depths[NODES] = {0};
    unsigned joins = join_nodes(counts, size, libdeflate, joined);
    /* From the root down, each join splits a leaf. One too deep splits the deepest that may be. */
    unsigned leaves[RDZ_MAX_CODE_BITS + 1] = {1};
    for (unsigned j = joins; j--;) {
        unsigned depth = depths[size + j];
        depths[joined[2 * j]] = depths[joined[2 * j + 1]] = (uint16_t)(depth + 1);
        while (depth >= limit || !leaves[depth])
            depth--;
        leaves[depth]--;
        leaves[depth + 1] += 2;
    }
    bool too_deep = false;
    for (unsigned s = 0; s < size; s++) {
        lengths[s] = (uint8_t)depths[s];
        too_deep |= depths[s] > limit;
    }
    for (unsigned i = 0, length = limit; too_deep && i < 2 * joins; i++)
        if (joined[i] < size) {
            while (!leaves[length])
                length--;
            leaves[length]--;
            lengths[joined[i]] = (uint8_t)length;
        }
}

static bool code_lengths(rdz_coder *coder, rdz_header_model *model, bool libdeflate,
                         const uint32_t *counts, unsigned bits, rdz_huffman_code *code)
{
    uint8_t predicted[RDZ_LITERAL_SYMBOLS];
    predict_lengths(counts, code->size, libdeflate, (1U << bits) - 1, predicted);
    for (unsigned s = 0; s < code->size; s++) {
        code->lengths[s] = (uint8_t)rdz_correct(coder, &model->same_length[predicted[s] > 0],
                                                code->lengths[s], predicted[s], bits);
        if (counts[s] && !code->lengths[s])
            return false;
    }
    rdz_assign_words(code);
    return true;
}

/* How many lengths the header lists: as a rule, up to the last that is not 0. */
static unsigned code_count(rdz_coder *coder, rdz_header_model *model, unsigned actual,
                           const rdz_huffman_code *code, unsigned least, unsigned bits)
{
    unsigned count = code->size;
    while (
        count > least &&
        !code->lengths[code->size == RDZ_RUN_SYMBOLS ? rdz_run_code_order[count - 1] : count - 1])
        count--;
    return least + rdz_correct(coder, &model->same_count, actual - least, count - least, bits);
}

/* Writers take the longest runs. zlib ends them where the literals end. */
static void code_runs(rdz_coder *coder, rdz_header_model *model, bool libdeflate,
                      rdz_block_codes *codes, uint32_t counts[RDZ_RUN_SYMBOLS])
{
    unsigned total = codes->literal_count + codes->distance_count, n = 0;
    for (unsigned i = 0; i < total; n++) {
        unsigned start = libdeflate || i < codes->literal_count ? 0 : codes->literal_count;
        unsigned end = libdeflate || start ? total : codes->literal_count;
        unsigned length = *rdz_listed_length(codes, i), run = 1;
        while (i + run < end && *rdz_listed_length(codes, i + run) == length)
            run++;
        unsigned symbol = length;
        if (run >= rdz_shortest_run(RDZ_FEW_ZEROS) && !length)
            symbol = run >= rdz_shortest_run(RDZ_MANY_ZEROS) ? RDZ_MANY_ZEROS : RDZ_FEW_ZEROS;
        else if (run >= rdz_shortest_run(RDZ_REPEAT) && i > start &&
                 *rdz_listed_length(codes, i - 1) == length)
            symbol = RDZ_REPEAT;
        /* 0 is the length itself, and 1 to 3 are the runs. */
        unsigned actual = codes->run_list[n].symbol;
        unsigned kind =
            rdz_correct(coder, &model->same_run, actual < RDZ_REPEAT ? 0 : actual - RDZ_REPEAT + 1,
                        symbol < RDZ_REPEAT ? 0 : symbol - RDZ_REPEAT + 1, 2);
        symbol = kind ? RDZ_REPEAT + kind - 1 : length;
        unsigned bits = rdz_run_extra_bits(symbol), extra = 0;
        if (bits)
            extra =
                rdz_correct(coder, &model->same_extra, codes->run_list[n].extra,
                            (uint32_t)rdz_clamp((int32_t)run - (int32_t)rdz_shortest_run(symbol), 0,
                                                (1 << bits) - 1),
                            bits);
        codes->run_list[n].symbol = (uint8_t)symbol;
        codes->run_list[n].extra = (uint8_t)extra;
        counts[symbol]++;
        i += rdz_shortest_run(symbol) + extra;
    }
    codes->run_count = n;
}

bool rdz_code_header(rdz_coder *coder, rdz_header_model *model, bool libdeflate,
                     const uint32_t *literal_counts, const uint32_t *distance_counts,
                     rdz_block_codes *codes)
{
    if (!coder->writer)
        rdz_clear_codes(codes);
    if (!code_lengths(coder, model, libdeflate, literal_counts, 4, &codes->literals) ||
        !code_lengths(coder, model, libdeflate, distance_counts, 4, &codes->distances))
        return false;
    codes->literal_count =
        code_count(coder, model, codes->literal_count, &codes->literals, RDZ_MIN_LITERAL_COUNT, 5);
    codes->distance_count =
        code_count(coder, model, codes->distance_count, &codes->distances, 1, 5);
    uint32_t run_counts[RDZ_RUN_SYMBOLS] = {0};
    code_runs(coder, model, libdeflate, codes, run_counts);
    if (!code_lengths(coder, model, libdeflate, run_counts, 3, &codes->runs))
        return false;
    codes->run_code_count =
        code_count(coder, model, codes->run_code_count, &codes->runs, RDZ_MIN_RUN_CODE_COUNT, 4);
    return true;
}
