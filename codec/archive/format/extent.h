/* The one way to read an archive's bytes.
 *
 * Commits, records, index blocks and scans all get their bytes from rdz_extent_read, and never from
 * the descriptor. So they all see the file as its parity has mended it (parity/parity.h).
 *
 * Mending takes a pass over the whole file. That is put off until a reader meets damage, and is
 * then done once. It gives a PATCH for each wrong byte, which later reads apply in memory. */
#ifndef RDZ_ARCHIVE_EXTENT_H
#define RDZ_ARCHIVE_EXTENT_H

#include "codec/archive/format/ranges.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A position, and in the low byte what to XOR with the byte there. So patches sort by position. */
typedef uint64_t rdz_patch;

static inline rdz_patch rdz_make_patch(uint64_t position, uint8_t error)
{
    return position << 8 | error;
}

static inline uint64_t rdz_patch_position(rdz_patch patch)
{
    return patch >> 8;
}

typedef struct {
    rdz_patch *at;
    size_t count, capacity;
} rdz_patches;

/* What the pass over the file has found. */
typedef struct {
    rdz_patches patches;    /* sorted */
    rdz_ranges holes;       /* that the disk refuses to read; the patches there apply to zeros */
    bool is_unreadable;     /* the disk refuses other bytes too, which the parity cannot replace */
    uint64_t damaged_bytes; /* as a scan counts them, before any mending */
    uint64_t covered_bytes, parity_bytes;
    double parity_used; /* as in ridgez_archive_report */
} rdz_mending;

/* Leaves it zeroed. */
void rdz_mending_free(rdz_mending *mending);

typedef struct rdz_healing rdz_healing;

/* An archive's file, from position 0 up to a limit that no read may pass. */
typedef struct {
    int fd; /* borrowed */
    uint64_t end;
    rdz_healing *healing; /* NULL to see the bytes as they are */
} rdz_extent;

/* Makes that pass. The mending starts zeroed, and the caller frees it. */
typedef ridgez_status rdz_mender(const rdz_extent *file, const ridgez_monitor *monitor,
                                 rdz_mending *mending);

/* What all the extents of one open archive share. */
struct rdz_healing {
    rdz_mender *mend;
    uint64_t end;      /* of the part of the file to mend */
    bool lacks_parity; /* by its sound root, so the pass could mend nothing */
    pthread_mutex_t lock;
    atomic_bool is_known; /* the mending has been set, and will not change */
    rdz_mending mending;
};

/* Any number of threads may call all of these at once. */

/* Reads exactly `size` bytes. Gives RIDGEZ_ERROR_DAMAGED if the extent or the file ends first. */
ridgez_status rdz_extent_read(const rdz_extent *file, uint64_t position, uint8_t *data,
                              size_t size);
/* The same, but what lies past the extent's end reads as zeros. */
ridgez_status rdz_extent_read_padded(const rdz_extent *file, uint64_t position, uint8_t *data,
                                     size_t size);

/* Whether there may be patches that reads do not apply yet. */
static inline bool rdz_extent_awaits_mending(const rdz_extent *file)
{
    return file->healing && !atomic_load(&file->healing->is_known);
}

/* Whether the pass has met blocks that the disk refuses, and that the parity cannot replace. */
static inline bool rdz_extent_is_unreadable(const rdz_extent *file)
{
    return file->healing && !rdz_extent_awaits_mending(file) &&
           file->healing->mending.is_unreadable;
}

/* Whether it is worth that pass to read a damaged record. */
static inline bool rdz_extent_may_mend(const rdz_extent *file)
{
    return rdz_extent_awaits_mending(file) && !file->healing->lacks_parity;
}

/* Finds the patches, unless that is done already. The monitor may be NULL. */
ridgez_status rdz_extent_mend(const rdz_extent *file, const ridgez_monitor *monitor);

/* Whether a read of these bytes applies any patch, or fills any hole. */
bool rdz_extent_is_patched(const rdz_extent *file, uint64_t position, uint64_t size);

/* The same file with another limit. */
static inline rdz_extent rdz_extent_up_to(const rdz_extent *file, uint64_t end)
{
    rdz_extent part = *file;
    part.end = end;
    return part;
}

/* The same file as the disk has it. */
static inline rdz_extent rdz_extent_unmended(const rdz_extent *file)
{
    return (rdz_extent){.fd = file->fd, .end = file->end};
}

/* How many of the `wanted` bytes from `position` on lie within the extent. */
static inline size_t rdz_extent_available(const rdz_extent *file, uint64_t position, size_t wanted)
{
    if (position >= file->end)
        return 0;
    uint64_t left = file->end - position;
    return left < wanted ? (size_t)left : wanted;
}

#endif
