/* The parity of an archive, by which it mends itself. Start here.
 *
 * Each batch ends with Reed-Solomon parity over its own bytes, so a writer still only appends.
 * Those bytes are laid out as a GRID, row by row, and a few more rows hold the checks:
 *
 *     0 0 0 0 d d d d d     the first row is filled up with zeros
 *     d d d d d d d d d
 *     d d d d d d d d d     each column is one codeword (reed_solomon.h)
 *     c c c c c c c c c
 *     c c c c c c c c c
 *
 * A grid has at most 255 rows, so its width grows with the batch. A run of damage then spoils each
 * column only once for each row that it covers, and scattered wrong bytes seldom share a column.
 * The parity is sure to mend a run of half its own size.
 *
 * It needs no checksums of its own to find the damage, since every record has one. The bytes that
 * belong to no valid record are the SUSPECTS. Where a column has few of them, or they are a run of
 * zeros, they count as erasures, and the parity then mends twice as much.
 *
 * The rows of checks are cut into PIECES, each in a record that describes the whole grid. So any
 * one that survives will do to find the others, without the index or a commit.
 *
 *     grid.c    the layout of a grid, and the checks of its columns
 *     write.c   choosing a batch's grid, and writing its pieces
 *     holes.c   the blocks that the disk refuses to read
 *     mend.c    finding the patches (format/extent.h) by which a reader sees the archive mended */
#ifndef RDZ_ARCHIVE_PARITY_H
#define RDZ_ARCHIVE_PARITY_H

#include "codec/archive/format/format.h"
#include "codec/archive/parity/reed_solomon.h"

enum {
    RDZ_DEFAULT_PARITY = 2, /* in percent */
    RDZ_DISK_BLOCK = 4096,
    RDZ_PIECE_COLUMNS = 2048,
    /* A wider grid is handled in SLABS of so many columns, which bounds the memory. Each row of a
     * slab is one read, and must be long enough for a disk that seeks. */
    RDZ_SLAB_COLUMNS = 1024 * RDZ_PIECE_COLUMNS
};

typedef struct {
    uint64_t start, size; /* of the bytes that it covers; the pieces follow them */
    uint64_t width;
    unsigned checks; /* its rows of checks */
} rdz_grid;

/* A list of grids in the file's order, which do not overlap. Starts zeroed. */
typedef struct {
    rdz_grid *at;
    size_t count, capacity;
} rdz_grids;

/* ---- grid.c */

static inline unsigned rdz_grid_data_rows(const rdz_grid *grid)
{
    return (unsigned)((grid->size + grid->width - 1) / grid->width);
}

/* The position of a byte of the data rows. For the zeros of the first row it is that of another
 * byte, or negative. */
static inline int64_t rdz_grid_data_position(const rdz_grid *grid, unsigned row, uint64_t column)
{
    const uint64_t before_end = (rdz_grid_data_rows(grid) - row) * grid->width - column;
    return (int64_t)(grid->start + grid->size) - (int64_t)before_end;
}

/* The position of the record of the piece that holds a check, and of that check itself. */
uint64_t rdz_grid_piece_position(const rdz_grid *grid, unsigned check, uint64_t column);
uint64_t rdz_grid_check_position(const rdz_grid *grid, unsigned check, uint64_t column);

/* The position after its last piece. */
static inline uint64_t rdz_grid_end(const rdz_grid *grid)
{
    return rdz_grid_piece_position(grid, grid->checks, 0);
}

/* How many columns there are from this one on, if that is under `most`. */
static inline size_t rdz_grid_columns_from(const rdz_grid *grid, uint64_t column, size_t most)
{
    return grid->width - column < most ? (size_t)(grid->width - column) : most;
}

/* Appends the record of the piece that begins at a column. `checks` begins there too. */
void rdz_put_piece(rdz_writer *out, const rdz_grid *grid, unsigned check, uint64_t column,
                   const rdz_rs_checks *checks);

/* Adds the grid of a piece's record, unless the list has it. A scan calls this, with each piece in
 * turn. A grid takes the place of any that it covers. RIDGEZ_ERROR_DAMAGED if it is malformed. */
ridgez_status rdz_list_grid(rdz_grids *grids, const rdz_record *piece);

/* The checks of one slab's columns. */
typedef struct {
    const rdz_grid *grid;
    rdz_rs_code code;
    uint64_t first; /* column */
    size_t count;
    rdz_rs_checks *checks;
} rdz_slab;

typedef ridgez_status rdz_slab_job(void *context, const rdz_slab *slab);

/* Computes the checks of each slab from the file's data rows, and runs the job on it. The monitor
 * may be NULL. */
ridgez_status rdz_for_each_slab(const rdz_extent *file, const rdz_grid *grid,
                                const ridgez_monitor *monitor, rdz_slab_job *job, void *context);

/* ---- write.c */

/* The grid for a batch whose other records fill the file from `start` to `end`. `percent` is from 1
 * to RIDGEZ_MAX_PARITY. The grid begins before the batch. */
rdz_grid rdz_choose_grid(uint64_t start, uint64_t end, unsigned percent);

/* Writes the pieces, after the bytes that the grid covers. */
ridgez_status rdz_write_parity(const rdz_extent *file, const rdz_grid *grid,
                               const ridgez_monitor *monitor);

/* ---- holes.c */

/* Reads the whole file to list them. RIDGEZ_ERROR_IO if there are very many. */
ridgez_status rdz_find_holes(const rdz_extent *file, const ridgez_monitor *monitor,
                             rdz_ranges *holes);

/* Moves to `unmended` each hole that has taken something which the parity cannot give back. */
ridgez_status rdz_sort_out_holes(rdz_ranges *holes, const rdz_grids *grids,
                                 const rdz_ranges *still_damaged, rdz_ranges *unmended);

/* ---- mend.c */

/* An rdz_mender: scans the file, checks all its parity, and mends what that can. It keeps a patch
 * only if the record around it then proves valid, so more damage than the parity covers can lose no
 * more than it would have without. */
ridgez_status rdz_mend_by_parity(const rdz_extent *file, const ridgez_monitor *monitor,
                                 rdz_mending *mending);

#endif
