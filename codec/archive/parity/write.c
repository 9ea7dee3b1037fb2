/* Chooses how much parity a batch gets, and writes it. No choice here is part of the format. */
#include "codec/archive/parity/parity.h"

#include "lib/sys/io.h"

enum {
    PERCENT = 100,
    /* An archive of more than this many bytes survives the loss of any block of its disk. */
    LARGE_ARCHIVE = 200000
};

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* More rows of checks mend more bytes that share a column, but need more rows of data to stay
 * within their share. Their number is even, since two mend one wrong byte. */
static rdz_grid grid_with(uint64_t start, uint64_t end, unsigned percent, uint64_t least_bytes)
{
    rdz_grid grid = {.start = start, .size = end - start, .checks = RDZ_RS_MAX_CHECKS};
    uint64_t bytes = divide_up(grid.size * percent, PERCENT);
    if (bytes < least_bytes)
        bytes = least_bytes;
    for (;; grid.checks -= 2) {
        grid.width = divide_up(bytes, grid.checks);
        if (rdz_grid_data_rows(&grid) + grid.checks <= RDZ_RS_MAX_LENGTH)
            return grid;
    }
}

/* A grid also covers the commit before its batch, unless that is the copy that gets overwritten. */
rdz_grid rdz_choose_grid(uint64_t start, uint64_t end, unsigned percent)
{
    const uint64_t enough_for_a_block = (uint64_t)2 * RDZ_DISK_BLOCK;
    const uint64_t first = start >= 2 * RDZ_COMMIT_SIZE ? start - RDZ_COMMIT_SIZE : start;
    if (start > LARGE_ARCHIVE)
        return grid_with(first, end, percent, enough_for_a_block);
    const rdz_grid small = grid_with(first, end, percent, 0);
    if (rdz_grid_end(&small) + RDZ_COMMIT_SIZE <= LARGE_ARCHIVE)
        return small;
    /* The batch makes the archive large, so it also covers the earlier ones, which have little. */
    return grid_with(RDZ_COMMIT_SIZE, end, percent, enough_for_a_block);
}

static ridgez_status write_slab(void *context, const rdz_slab *slab)
{
    const rdz_extent *file = context;
    rdz_writer pieces = {0};
    ridgez_status status = RIDGEZ_OK;
    for (unsigned check = 0; check < slab->grid->checks && !status; check++) {
        pieces.size = 0;
        for (size_t i = 0; i < slab->count; i += RDZ_PIECE_COLUMNS)
            rdz_put_piece(&pieces, slab->grid, check, slab->first + i, slab->checks + i);
        const uint64_t position = rdz_grid_piece_position(slab->grid, check, slab->first);
        status = RIDGEZ_ERROR_MEMORY;
        if (!pieces.failed)
            status = rdz_write_at(file->fd, position, pieces.data, pieces.size);
    }
    rdz_writer_free(&pieces);
    return status;
}

ridgez_status rdz_write_parity(const rdz_extent *file, const rdz_grid *grid,
                               const ridgez_monitor *monitor)
{
    rdz_extent target = *file;
    return rdz_for_each_slab(file, grid, monitor, write_slab, &target);
}
