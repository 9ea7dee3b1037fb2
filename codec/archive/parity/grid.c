/* Where a grid's bytes lie in the file, and the checks of its columns. */
#include "codec/archive/parity/parity.h"

#include "lib/base/monitor.h"
#include "lib/sys/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The fields of a piece have fixed sizes, so that each piece's position can be computed. */
    FIELD_SIZE = 6,
    PIECE_FIELDS = 3 * FIELD_SIZE,
    MAX_SPARE_WIDTH = 4096, /* a grid is no wider than its bytes and so many more */
    ROWS_A_PASS = 4         /* over the checks, whose loads and stores would otherwise dominate */
};

static uint64_t piece_record_size(size_t columns)
{
    return columns ? rdz_record_size_for(PIECE_FIELDS + columns) : 0;
}

uint64_t rdz_grid_piece_position(const rdz_grid *grid, unsigned check, uint64_t column)
{
    const uint64_t whole_piece = piece_record_size(RDZ_PIECE_COLUMNS);
    const uint64_t last_piece = piece_record_size((size_t)(grid->width % RDZ_PIECE_COLUMNS));
    const uint64_t row = grid->width / RDZ_PIECE_COLUMNS * whole_piece + last_piece;
    return grid->start + grid->size + check * row + column / RDZ_PIECE_COLUMNS * whole_piece;
}

/* The checks come last in their record, just before its CRC. */
uint64_t rdz_grid_check_position(const rdz_grid *grid, unsigned check, uint64_t column)
{
    const uint64_t within = column % RDZ_PIECE_COLUMNS;
    const size_t columns = rdz_grid_columns_from(grid, column - within, RDZ_PIECE_COLUMNS);
    const uint64_t end = rdz_grid_piece_position(grid, check, column) + piece_record_size(columns);
    return end - RDZ_CRC_SIZE - columns + within;
}

void rdz_put_piece(rdz_writer *out, const rdz_grid *grid, unsigned check, uint64_t column,
                   const rdz_rs_checks *checks)
{
    const size_t columns = rdz_grid_columns_from(grid, column, RDZ_PIECE_COLUMNS);
    uint8_t bytes[RDZ_PIECE_COLUMNS];
    for (size_t i = 0; i < columns; i++)
        bytes[i] = (uint8_t)(checks[i] >> rdz_rs_shift_of(check));
    rdz_writer content = {0};
    rdz_put_uint(&content, rdz_grid_piece_position(grid, check, column) - grid->start, FIELD_SIZE);
    rdz_put_uint(&content, grid->size, FIELD_SIZE);
    rdz_put_uint(&content, grid->width, FIELD_SIZE);
    rdz_put_bytes(&content, bytes, columns);
    rdz_put_record(out, RDZ_RECORD_PARITY, grid->checks, &content);
    rdz_writer_free(&content);
}

static bool is_valid(const rdz_grid *grid)
{
    if (grid->checks == 0 || grid->checks > RDZ_RS_MAX_CHECKS || grid->size == 0)
        return false;
    if (grid->width > grid->size + MAX_SPARE_WIDTH)
        return false;
    return grid->size <= (RDZ_RS_MAX_LENGTH - grid->checks) * grid->width;
}

ridgez_status rdz_list_grid(rdz_grids *grids, const rdz_record *piece)
{
    rdz_reader in = piece->content;
    const uint64_t distance = rdz_get_uint(&in, FIELD_SIZE);
    rdz_grid grid = {.start = piece->position - distance, .checks = piece->extra};
    grid.size = rdz_get_uint(&in, FIELD_SIZE);
    grid.width = rdz_get_uint(&in, FIELD_SIZE);
    if (in.failed || !is_valid(&grid) || distance < grid.size)
        return RIDGEZ_ERROR_DAMAGED;
    if (!grids || distance > piece->position) /* bytes are missing from the file */
        return RIDGEZ_OK;

    while (grids->count > 0 && grids->at[grids->count - 1].start >= grid.start)
        grids->count--;
    const rdz_grid *before = grids->count > 0 ? &grids->at[grids->count - 1] : NULL;
    if (before && rdz_grid_end(before) > grid.start) /* bytes were inserted */
        return RIDGEZ_OK;
    const bool added = ARRAY_APPEND(grids->at, grids->count, grids->capacity, grid);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* Reads the slab's part of a data row, which is all zeros for a negative row. */
static ridgez_status read_row(const rdz_extent *file, const rdz_slab *slab, int row, uint8_t *bytes)
{
    const rdz_grid *grid = slab->grid;
    size_t zeros = slab->count;
    int64_t position = 0;
    if (row >= 0) {
        position = rdz_grid_data_position(grid, (unsigned)row, slab->first);
        const int64_t before_start = (int64_t)grid->start - position;
        if (before_start < (int64_t)slab->count)
            zeros = before_start > 0 ? (size_t)before_start : 0;
    }
    memset(bytes, 0, zeros);
    if (zeros == slab->count)
        return RIDGEZ_OK;
    return rdz_extent_read(file, (uint64_t)position + zeros, bytes + zeros, slab->count - zeros);
}

static void add_rows(const rdz_slab *slab, const uint8_t *restrict rows)
{
    rdz_rs_checks *restrict checks = slab->checks;
    const size_t count = slab->count;
    for (size_t column = 0; column < count; column++) {
        rdz_rs_checks sum = checks[column];
#pragma GCC unroll 4
        for (size_t row = 0; row < ROWS_A_PASS; row++)
            sum = rdz_rs_add(&slab->code, sum, rows[row * count + column]);
        checks[column] = sum;
    }
}

/* `rows` is room for one pass. */
static ridgez_status compute_slab(const rdz_extent *file, const rdz_slab *slab,
                                  const ridgez_monitor *monitor, uint8_t *rows)
{
    const uint64_t data_rows = rdz_grid_data_rows(slab->grid);
    const int passes = (int)(data_rows + ROWS_A_PASS - 1) / ROWS_A_PASS;
    int row = (int)data_rows - passes * ROWS_A_PASS;
    memset(slab->checks, 0, slab->count * sizeof *slab->checks);
    for (int pass = 0; pass < passes; pass++) {
        ridgez_status status = RIDGEZ_OK;
        for (size_t i = 0; i < ROWS_A_PASS && !status; i++)
            status = read_row(file, slab, row++, rows + i * slab->count);
        const uint64_t done = slab->first * data_rows + slab->count * (uint64_t)row;
        if (!status)
            status = rdz_progress(monitor, "parity", done, slab->grid->width * data_rows);
        if (status)
            return status;
        add_rows(slab, rows);
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_for_each_slab(const rdz_extent *file, const rdz_grid *grid,
                                const ridgez_monitor *monitor, rdz_slab_job *job, void *context)
{
    const size_t widest = rdz_grid_columns_from(grid, 0, RDZ_SLAB_COLUMNS);
    rdz_slab slab = {.grid = grid, .checks = malloc(widest * sizeof *slab.checks)};
    rdz_rs_init(&slab.code, grid->checks);
    uint8_t *rows = malloc(widest * ROWS_A_PASS);
    ridgez_status status = slab.checks && rows ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (; slab.first < grid->width && !status; slab.first += slab.count) {
        slab.count = rdz_grid_columns_from(grid, slab.first, RDZ_SLAB_COLUMNS);
        status = compute_slab(file, &slab, monitor, rows);
        if (!status)
            status = job(context, &slab);
    }
    free(slab.checks);
    free(rows);
    return status;
}
