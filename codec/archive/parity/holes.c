/* The blocks that the disk refuses to read.
 *
 * Such a HOLE is mended as if it held zeros. But an error of the disk may pass, so it must never be
 * taken for a loss. A hole is therefore hidden from readers only if the parity has given back all
 * that they could need of it. Any other hole stays an error of the disk. */
#include "codec/archive/parity/parity.h"

#include "lib/base/monitor.h"

enum {
    /* A disk that refuses more has failed as a whole, and each refusal can take it seconds. */
    MAX_REFUSED_BLOCKS = 1024
};

ridgez_status rdz_find_holes(const rdz_extent *file, const ridgez_monitor *monitor,
                             rdz_ranges *holes)
{
    uint8_t block[RDZ_DISK_BLOCK];
    unsigned refused = 0;
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t position = 0; position < file->end && !status; position += sizeof block) {
        const size_t size = rdz_extent_available(file, position, sizeof block);
        status = rdz_extent_read(file, position, block, size);
        if (status == RIDGEZ_ERROR_IO && ++refused <= MAX_REFUSED_BLOCKS)
            status = rdz_ranges_add(holes, (rdz_range){position, position + size});
        if (!status)
            status = rdz_progress(monitor, "finding bad blocks", position, file->end);
    }
    return status;
}

/* Each byte of the hole must be one of a mended record, of the parity, or of a commit. */
static bool is_mended(rdz_range hole, const rdz_grids *grids, const rdz_ranges *still_damaged)
{
    uint64_t settled = RDZ_COMMIT_SIZE; /* the hole has no fault before this position */
    for (size_t i = 0; i < grids->count && settled < hole.end; i++) {
        const rdz_grid *grid = &grids->at[i];
        const uint64_t from = settled > hole.start ? settled : hole.start;
        if (from < grid->start)
            return false;
        const uint64_t covered_end = grid->start + grid->size;
        const rdz_range covered = {from, covered_end < hole.end ? covered_end : hole.end};
        if (rdz_ranges_overlap(still_damaged, covered))
            return false;
        settled = rdz_grid_end(grid) + RDZ_COMMIT_SIZE;
    }
    return settled >= hole.end;
}

ridgez_status rdz_sort_out_holes(rdz_ranges *holes, const rdz_grids *grids,
                                 const rdz_ranges *still_damaged, rdz_ranges *unmended)
{
    size_t kept = 0;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < holes->count && !status; i++) {
        if (is_mended(holes->at[i], grids, still_damaged))
            holes->at[kept++] = holes->at[i];
        else
            status = rdz_ranges_add(unmended, holes->at[i]);
    }
    holes->count = kept;
    return status;
}
