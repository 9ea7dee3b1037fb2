/* The first layer's sums over its inputs that are bits. A kernel includes its blocks_*.h first.
 *
 * A bit only selects its weight, so these sums need no products. There are two ways to get them,
 * with the same result:
 *
 * - A narrow layer looks up each chunk of eight bits in a table of ready sums.
 * - A wide layer's tables would outgrow the CPU's cache. It takes the lines after line 0 as one
 *   string of bits, and keeps running sums of their weights. A run of ink then costs one
 *   subtraction and one addition, and a print has few runs. */
#ifndef RDZ_LINES_H
#define RDZ_LINES_H

#include "codec/bilevel/net/net.h"

/* The sums of all units for one chunk of a line. `bits` is the whole line. */
RDZ_INLINE const int16_t *rdz_table_row(const rdz_net *net, const rdz_net_sizes *sizes, size_t line,
                                        size_t chunk, size_t bits)
{
    size_t units = (size_t)sizes->blocks[0] * RDZ_UNIT_BLOCK;
    const int16_t *table =
        net->tables + (line * RDZ_CHUNKS_PER_LINE + chunk) * RDZ_TABLE_ROWS * units;
    size_t value = (bits >> chunk * RDZ_CHUNK_BITS) % RDZ_CHUNK_VALUES;
    return table + value * units;
}

/* Adds a table's row to the sums of a block, and to those of the next block if there is one. */
RDZ_INLINE void rdz_add_row(const rdz_net_sizes *sizes, const int16_t *row, size_t block,
                            rdz_block *first, rdz_block *second)
{
    rdz_block_add(first, row + block * RDZ_UNIT_BLOCK);
    if (block + 1 < sizes->blocks[0])
        rdz_block_add(second, row + (block + 1) * RDZ_UNIT_BLOCK);
}

RDZ_INLINE void rdz_add_line(const rdz_net *net, const rdz_net_sizes *sizes, size_t line,
                             size_t bits, size_t block, rdz_block *first, rdz_block *second)
{
    RDZ_UNROLLED
    for (size_t chunk = 0; chunk < RDZ_CHUNKS_PER_LINE; chunk++)
        if (rdz_chunk_has_table(sizes, line, chunk))
            rdz_add_row(sizes, rdz_table_row(net, sizes, line, chunk, bits), block, first, second);
}

enum {
    RDZ_USUAL_CHANGES = 12 /* two lines of a print seldom change colour more often */
};

/* Lists the set bits of `changes`, each plus `first`, and returns their number. A CPU cannot
 * predict that number, so it lists RDZ_USUAL_CHANGES at a time, with rubbish after the last. */
RDZ_INLINE size_t rdz_list_changes(uint64_t changes, size_t first, uint16_t *boundaries)
{
    const uint64_t stop = UINT64_C(1) << 63;
    const size_t count = (size_t)rdz_count_bits(changes);
    do {
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_USUAL_CHANGES; i++) {
            boundaries[i] = (uint16_t)(first + (size_t)__builtin_ctzll(changes | stop));
            changes &= changes - 1;
        }
        boundaries += RDZ_USUAL_CHANGES;
    } while (changes);
    return count;
}

/* Lists the start and then the end of each run of ink, and returns the length of the list. It takes
 * two lines at a time. */
RDZ_INLINE size_t rdz_list_runs(const uint32_t *lines, size_t count, uint16_t *boundaries)
{
    enum {
        WORD_BITS = 2 * RDZ_LINE_BITS
    };
    size_t listed = 0;
    uint64_t previous_bit = 0;
    for (size_t line = 1; line < count; line += 2) {
        uint64_t low = lines[line];
        uint64_t high = line + 1 < count ? lines[line + 1] : 0;
        uint64_t bits = high << RDZ_LINE_BITS | low;
        uint64_t changes = (bits ^ (bits << 1 | previous_bit)) % (UINT64_C(1) << WORD_BITS);
        previous_bit = bits >> (WORD_BITS - 1);
        listed += rdz_list_changes(changes, (line - 1) * RDZ_LINE_BITS, boundaries + listed);
    }
    /* A run that reaches the last bit ends after it. */
    boundaries[listed] = (uint16_t)((count - 1) * RDZ_LINE_BITS);
    return listed + (size_t)previous_bit;
}

/* rdz_weigh_lines for a wide layer. */
RDZ_INLINE void rdz_weigh_runs(const rdz_net *net, const rdz_net_sizes *sizes,
                               const rdz_block *base, const uint32_t *lines, rdz_block *sums)
{
    uint16_t boundaries[RDZ_MAX_LINES * RDZ_LINE_BITS + RDZ_USUAL_CHANGES];
    size_t listed = rdz_list_runs(lines, sizes->lines, boundaries);
    const int16_t *middle_chunk = rdz_table_row(net, sizes, 0, 1, lines[0]);
    for (size_t first = 0; first < sizes->blocks[0]; first += RDZ_GROUP_BLOCKS) {
        const int16_t *running =
            net->running_sums + first * RDZ_UNIT_BLOCK * rdz_run_boundaries(sizes);
        rdz_block group[RDZ_GROUP_BLOCKS];
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++) {
            group[i] = base[first + i];
            rdz_block_add(group + i, middle_chunk + (first + i) * RDZ_UNIT_BLOCK);
        }
        for (size_t next = 0; next + 1 < listed; next += 2) {
            const int16_t *at_start = running + (size_t)boundaries[next] * RDZ_GROUP_UNITS;
            const int16_t *at_end = running + (size_t)boundaries[next + 1] * RDZ_GROUP_UNITS;
            RDZ_KEEP_WHOLE(at_start);
            RDZ_KEEP_WHOLE(at_end);
            RDZ_UNROLLED
            for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++) {
                rdz_block_subtract(group + i, at_start + i * RDZ_UNIT_BLOCK);
                rdz_block_add(group + i, at_end + i * RDZ_UNIT_BLOCK);
            }
        }
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++)
            sums[first + i] = group[i];
    }
}

/* Adds the lines after line 0, and the middle chunk of line 0, to the `base` sums from
 * rdz_weigh_features. The late bits of line 0 must be zero, since rdz_forward adds them. */
RDZ_INLINE void rdz_weigh_lines(const rdz_net *net, const rdz_net_sizes *sizes,
                                const rdz_block *base, const uint32_t *lines, rdz_block *sums)
{
    if (rdz_weighs_runs(sizes)) {
        rdz_weigh_runs(net, sizes, base, lines, sums);
        return;
    }
    /* Two blocks go at once. They fit the registers, and share the work of finding the rows. */
    for (size_t block = 0; block < sizes->blocks[0]; block += 2) {
        bool has_second = block + 1 < sizes->blocks[0];
        rdz_block first = base[block];
        rdz_block second = base[block + has_second];
        rdz_add_row(sizes, rdz_table_row(net, sizes, 0, 1, lines[0]), block, &first, &second);
        /* The loop is unrolled only if its length is constant. */
        if (__builtin_constant_p(sizes->lines)) { /* NOLINT(bugprone-branch-clone): the pragma */
            RDZ_UNROLLED
            for (size_t line = 1; line < sizes->lines; line++)
                rdz_add_line(net, sizes, line, lines[line], block, &first, &second);
        } else {
            for (size_t line = 1; line < sizes->lines; line++)
                rdz_add_line(net, sizes, line, lines[line], block, &first, &second);
        }
        /* Where there is no second block, `first` overwrites it. */
        sums[block + has_second] = second;
        sums[block] = first;
    }
}

#endif
