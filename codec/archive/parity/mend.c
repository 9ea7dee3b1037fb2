/* Finds the patches that mend an archive, in four steps:
 *
 *  1. A scan lists the grids and the suspects.
 *  2. The BLANKS are listed. They are the long runs of zeros among the suspects, as a lost block
 *     leaves them, and whatever lies past the end of the file.
 *  3. Each column whose checks differ from the stored ones is decoded.
 *  4. A second scan, of the suspects as patched, tells which patches made a valid record.
 *
 * The time is linear in the size of the file. The memory is 8 bytes for each wrong one. */
#include "codec/archive/parity/parity.h"

#include "codec/archive/read/scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_BLANK = 64,
    READ_SIZE = 4096
};

typedef struct {
    const rdz_extent *file; /* has zeros for its holes, and no patches */
    rdz_grids grids;
    rdz_ranges suspects, blanks;
    rdz_mending *mending;
    uint64_t used_checks; /* in the present grid */
} mender;

/* ---- Step 2. */

static ridgez_status find_blanks_in(mender *self, rdz_range range)
{
    uint8_t bytes[READ_SIZE];
    const rdz_extent within = rdz_extent_up_to(self->file, range.end);
    uint64_t zeros_start = range.start;
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t position = range.start; position < range.end && !status; position += READ_SIZE) {
        const size_t size = rdz_extent_available(&within, position, READ_SIZE);
        status = rdz_extent_read(&within, position, bytes, size);
        for (size_t i = 0; i < size && !status; i++) {
            const uint64_t end = position + i + 1;
            if (bytes[i] != 0)
                zeros_start = end;
            else if (end - zeros_start >= LEAST_BLANK)
                status = rdz_ranges_add(&self->blanks, (rdz_range){zeros_start, end});
        }
    }
    return status;
}

static ridgez_status find_blanks(mender *self)
{
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < self->suspects.count && !status; i++)
        status = find_blanks_in(self, self->suspects.at[i]);
    const rdz_range past_the_end = {self->file->end, UINT64_MAX};
    if (!status)
        status = rdz_ranges_add(&self->suspects, past_the_end);
    if (!status)
        status = rdz_ranges_add(&self->blanks, past_the_end);
    return status;
}

/* ---- Step 3. */

/* Leaves in the slab how each column's checks differ from those in the file. */
static ridgez_status subtract_stored_checks(const mender *self, const rdz_slab *slab)
{
    uint8_t stored[RDZ_PIECE_COLUMNS];
    for (unsigned check = 0; check < slab->grid->checks; check++) {
        for (size_t first = 0; first < slab->count; first += RDZ_PIECE_COLUMNS) {
            const uint64_t column = slab->first + first;
            const uint64_t position = rdz_grid_check_position(slab->grid, check, column);
            const size_t count = rdz_grid_columns_from(slab->grid, column, RDZ_PIECE_COLUMNS);
            ridgez_status status = rdz_extent_read_padded(self->file, position, stored, count);
            if (status)
                return status;
            for (size_t i = 0; i < count; i++)
                slab->checks[first + i] ^= (rdz_rs_checks)stored[i] << rdz_rs_shift_of(check);
        }
    }
    return RIDGEZ_OK;
}

/* The position of a byte of a column, by its place in the codeword. Before the grid's start, it is
 * one of the zeros that fill the first row. */
static int64_t position_of(const rdz_grid *grid, unsigned place, uint64_t column)
{
    if (place < grid->checks)
        return (int64_t)rdz_grid_check_position(grid, grid->checks - 1 - place, column);
    const unsigned row = rdz_grid_data_rows(grid) + grid->checks - 1 - place;
    return rdz_grid_data_position(grid, row, column);
}

/* The places at which any column of the slab has a suspect. They are usually few. */
static rdz_rs_places find_suspect_rows(const mender *self, const rdz_slab *slab)
{
    const rdz_grid *grid = slab->grid;
    rdz_rs_places rows = {0};
    for (unsigned place = 0; place < rdz_grid_data_rows(grid) + grid->checks; place++) {
        const int64_t first = position_of(grid, place, slab->first);
        const int64_t last = position_of(grid, place, slab->first + slab->count - 1);
        const rdz_range row = {first > 0 ? (uint64_t)first : 0, last > 0 ? (uint64_t)last + 1 : 0};
        if (rdz_ranges_overlap(&self->suspects, row))
            rows.at[rows.count++] = (uint8_t)place;
    }
    return rows;
}

/* Those of the places at which a column lies within the ranges. */
static void select_places(const rdz_grid *grid, uint64_t column, const rdz_rs_places *places,
                          const rdz_ranges *ranges, rdz_rs_places *selected)
{
    selected->count = 0;
    for (unsigned i = 0; i < places->count; i++) {
        const int64_t position = position_of(grid, places->at[i], column);
        if (position >= (int64_t)grid->start && rdz_ranges_contain(ranges, (uint64_t)position))
            selected->at[selected->count++] = places->at[i];
    }
}

static ridgez_status mend_column(mender *self, const rdz_slab *slab, size_t index,
                                 const rdz_rs_places *suspect_rows)
{
    const rdz_grid *grid = slab->grid;
    const uint64_t column = slab->first + index;
    rdz_rs_places suspects, blanks;
    select_places(grid, column, suspect_rows, &self->suspects, &suspects);
    const rdz_rs_places *erasures = &suspects;
    if (suspects.count > grid->checks) {
        select_places(grid, column, &suspects, &self->blanks, &blanks);
        erasures = &blanks;
    }
    rdz_rs_errors errors;
    if (!rdz_rs_find_errors(&slab->code, slab->checks[index], &suspects, erasures, &errors)) {
        self->mending->parity_used = 1;
        return RIDGEZ_OK;
    }

    rdz_patches *patches = &self->mending->patches;
    for (unsigned i = 0; i < errors.count; i++) {
        if (errors.values[i] == 0)
            continue;
        const bool is_erasure = memchr(erasures->at, errors.places[i], erasures->count) != NULL;
        self->used_checks += is_erasure ? 1 : 2;
        if (errors.places[i] < grid->checks) /* no reader needs a check, so it gets no patch */
            continue;
        const uint64_t position = (uint64_t)position_of(grid, errors.places[i], column);
        const rdz_patch patch = rdz_make_patch(position, errors.values[i]);
        if (!ARRAY_APPEND(patches->at, patches->count, patches->capacity, patch))
            return RIDGEZ_ERROR_MEMORY;
    }
    return RIDGEZ_OK;
}

static ridgez_status mend_slab(void *context, const rdz_slab *slab)
{
    mender *self = context;
    const rdz_rs_places suspect_rows = find_suspect_rows(self, slab);
    ridgez_status status = subtract_stored_checks(self, slab);
    for (size_t i = 0; i < slab->count && !status; i++)
        if (slab->checks[i] != 0)
            status = mend_column(self, slab, i, &suspect_rows);
    return status;
}

static ridgez_status mend_grid(mender *self, const rdz_grid *grid, const ridgez_monitor *monitor)
{
    self->used_checks = 0;
    ridgez_status status = rdz_for_each_slab(self->file, grid, monitor, mend_slab, self);
    rdz_mending *mending = self->mending;
    const double used = (double)self->used_checks / (double)(grid->width * grid->checks);
    if (used > mending->parity_used)
        mending->parity_used = used;
    mending->covered_bytes += grid->size;
    mending->parity_bytes += rdz_grid_end(grid) - (grid->start + grid->size);
    return status;
}

/* ---- Step 4. */

static int by_position(const void *first, const void *second)
{
    const rdz_patch a = *(const rdz_patch *)first;
    const rdz_patch b = *(const rdz_patch *)second;
    return (a > b) - (a < b);
}

static void drop_patches(rdz_mending *mending, const rdz_ranges *ranges)
{
    rdz_patches *patches = &mending->patches;
    size_t kept = 0;
    for (size_t i = 0; i < patches->count; i++)
        if (!rdz_ranges_contain(ranges, rdz_patch_position(patches->at[i])))
            patches->at[kept++] = patches->at[i];
    if (kept < patches->count)
        mending->parity_used = 1;
    patches->count = kept;
}

static ridgez_status drop_what_failed(const mender *self)
{
    rdz_mending *mending = self->mending;
    if (mending->patches.count > 0)
        qsort(mending->patches.at, mending->patches.count, sizeof(rdz_patch), by_position);
    rdz_healing trial = {.is_known = true, .mending = *mending};
    const rdz_extent patched = {self->file->fd, self->file->end, &trial};
    rdz_ranges still_damaged = {0};
    rdz_ranges unmended_holes = {0};
    rdz_scan_result found = {.damage = &still_damaged};
    ridgez_status status = rdz_scan_ranges(&patched, &self->suspects, &found);
    if (!status)
        status = rdz_sort_out_holes(&mending->holes, &self->grids, &still_damaged, &unmended_holes);
    drop_patches(mending, &still_damaged);
    drop_patches(mending, &unmended_holes);
    mending->is_unreadable = unmended_holes.count > 0;
    free(still_damaged.at);
    free(unmended_holes.at);
    return status;
}

/* The mending has nothing yet but its holes. */
static ridgez_status mend_file(const rdz_extent *disk, const ridgez_monitor *monitor,
                               rdz_mending *mending)
{
    rdz_healing only_holes = {.is_known = true, .mending = *mending};
    const rdz_extent file = {disk->fd, disk->end, &only_holes};
    mender self = {.file = &file, .mending = mending};
    rdz_scan_result found = {.monitor = monitor, .grids = &self.grids, .damage = &self.suspects};
    ridgez_status status = rdz_scan(&file, 0, &found);
    mending->damaged_bytes = found.damaged_bytes;
    if (!status && self.grids.count > 0)
        status = find_blanks(&self);
    for (size_t i = 0; i < self.grids.count && !status; i++)
        status = mend_grid(&self, &self.grids.at[i], monitor);
    if (!status && (mending->patches.count > 0 || mending->holes.count > 0))
        status = drop_what_failed(&self);
    free(self.grids.at);
    free(self.suspects.at);
    free(self.blanks.at);
    return status;
}

/* Holes are rare, and looking for them takes a pass of its own. So that waits for a read to fail.
 */
ridgez_status rdz_mend_by_parity(const rdz_extent *file, const ridgez_monitor *monitor,
                                 rdz_mending *mending)
{
    ridgez_status status = mend_file(file, monitor, mending);
    if (status != RIDGEZ_ERROR_IO)
        return status;
    rdz_mending_free(mending);
    status = rdz_find_holes(file, monitor, &mending->holes);
    if (!status)
        status = mend_file(file, monitor, mending);
    if (status != RIDGEZ_ERROR_IO)
        return status;
    rdz_mending_free(mending);
    mending->is_unreadable = true;
    return RIDGEZ_OK;
}
