/* The first layer's sums over its inputs that are bits. Include one of the blocks_*.h before it.
 *
 * These need no products. A narrow layer looks up each chunk of eight bits in a table of ready
 * sums, and a wide one goes by the runs of ink: see rdz_plan_by_runs. Both give the same sums. */
#ifndef RDZ_LINES_H
#define RDZ_LINES_H

#include "codec/bilevel/net/net.h"

/* The first layer's sums for one chunk of a line. */
RDZ_INLINE const int16_t *rdz_table_row(const rdz_net *net, const rdz_net_plan *plan, size_t line,
                                        size_t chunk, size_t bits)
{
    size_t units = (size_t)plan->blocks[0] * RDZ_UNIT_BLOCK;
    const int16_t *table =
        net->tables + (line * RDZ_CHUNKS_PER_LINE + chunk) * RDZ_TABLE_ROWS * units;
    return table + (bits >> chunk * RDZ_CHUNK_BITS) % RDZ_CHUNK_VALUES * units;
}

/* To a block and the next, if there is one. */
RDZ_INLINE void rdz_add_row(const rdz_net_plan *plan, const int16_t *row, size_t block,
                            rdz_block *first, rdz_block *second)
{
    rdz_block_add(first, row + block * RDZ_UNIT_BLOCK);
    if (block + 1 < plan->blocks[0])
        rdz_block_add(second, row + (block + 1) * RDZ_UNIT_BLOCK);
}

RDZ_INLINE void rdz_add_line(const rdz_net *net, const rdz_net_plan *plan, size_t line, size_t bits,
                             size_t block, rdz_block *first, rdz_block *second)
{
    RDZ_UNROLLED
    for (size_t chunk = 0; chunk < RDZ_CHUNKS_PER_LINE; chunk++)
        if (rdz_chunk_in_use(plan, line, chunk))
            rdz_add_row(plan, rdz_table_row(net, plan, line, chunk, bits), block, first, second);
}

/* Lists the places where runs of ink start and end, by turns, as offsets into the running sums. */
RDZ_INLINE size_t rdz_list_runs(const uint32_t *lines, size_t count, uint16_t *offsets)
{
    enum {
        WORD_BITS = 2 * RDZ_LINE_BITS
    };
    size_t listed = 0;
    uint64_t last = 0;
    for (size_t line = 1; line <= count; line += 2) {
        uint64_t bits = (line < count ? lines[line] : 0) |
                        (uint64_t)(line + 1 < count ? lines[line + 1] : 0) << RDZ_LINE_BITS;
        uint64_t changes = (bits ^ (bits << 1 | last)) % (UINT64_C(1) << WORD_BITS);
        last = bits >> (WORD_BITS - 1);
        for (; changes; changes &= changes - 1)
            offsets[listed++] =
                (uint16_t)(((line - 1) * RDZ_LINE_BITS + (size_t)__builtin_ctzll(changes)) *
                           RDZ_GROUP_UNITS);
    }
    return listed;
}

/* rdz_weigh_lines for a plan that goes by runs. */
static __attribute__((noinline, unused)) void rdz_weigh_runs(const rdz_net *net,
                                                             const rdz_net_plan *plan,
                                                             const rdz_block *base,
                                                             const uint32_t *lines, rdz_block *sums)
{
    uint16_t offsets[RDZ_MAX_LINES * RDZ_LINE_BITS];
    size_t listed = rdz_list_runs(lines, plan->lines, offsets);
    const int16_t *row = rdz_table_row(net, plan, 0, 1, lines[0]);
    for (size_t first = 0; first < plan->blocks[0]; first += RDZ_GROUP_BLOCKS) {
        const int16_t *running = net->running_sums + first * RDZ_UNIT_BLOCK * rdz_plan_places(plan);
        rdz_block group[RDZ_GROUP_BLOCKS];
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++) {
            group[i] = base[first + i];
            rdz_block_add(group + i, row + (first + i) * RDZ_UNIT_BLOCK);
        }
        for (size_t next = 0; next + 1 < listed; next += 2) {
            const int16_t *start = running + offsets[next], *end = running + offsets[next + 1];
            RDZ_UNROLLED
            for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++) {
                rdz_block_subtract(group + i, start + i * RDZ_UNIT_BLOCK);
                rdz_block_add(group + i, end + i * RDZ_UNIT_BLOCK);
            }
        }
        RDZ_UNROLLED
        for (size_t i = 0; i < RDZ_GROUP_BLOCKS; i++)
            sums[first + i] = group[i];
    }
}

/* Adds the lines to the sums of rdz_weigh_features, but for the bits that rdz_forward takes. Two
 * blocks go at once, which fit the registers and share the work of finding the rows. */
RDZ_INLINE void rdz_weigh_lines(const rdz_net *net, const rdz_net_plan *plan, const rdz_block *base,
                                const uint32_t *lines, rdz_block *sums)
{
    if (rdz_plan_by_runs(plan)) {
        rdz_weigh_runs(net, &(rdz_net_plan){.lines = plan->lines, .blocks = {plan->blocks[0]}},
                       base, lines, sums);
        return;
    }
    for (size_t block = 0; block < plan->blocks[0]; block += 2) {
        bool both = block + 1 < plan->blocks[0];
        rdz_block first = base[block], second = base[block + both];
        rdz_add_row(plan, rdz_table_row(net, plan, 0, 1, lines[0]), block, &first, &second);
        if (__builtin_constant_p(plan->lines)) { /* NOLINT(bugprone-branch-clone): the pragma */
            RDZ_UNROLLED
            for (size_t line = 1; line < plan->lines; line++)
                rdz_add_line(net, plan, line, lines[line], block, &first, &second);
        } else {
            for (size_t line = 1; line < plan->lines; line++)
                rdz_add_line(net, plan, line, lines[line], block, &first, &second);
        }
        sums[block + both] = second;
        sums[block] = first;
    }
}

#endif
