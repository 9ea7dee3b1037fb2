/* The one way to read an archive's bytes.
 *
 * Commits, records, index blocks and scans all get their bytes from rdz_extent_read, and never from
 * the descriptor. So whatever must apply to every read, such as mending damaged blocks, has a
 * single place. */
#ifndef RDZ_ARCHIVE_EXTENT_H
#define RDZ_ARCHIVE_EXTENT_H

#include <ridgez_types.h>

/* An archive's file, from position 0 up to a limit that no read may pass. */
typedef struct {
    int fd; /* borrowed */
    uint64_t end;
} rdz_extent;

/* Reads exactly `size` bytes. Gives RIDGEZ_ERROR_DAMAGED if the extent or the file ends first. Any
 * number of threads may read at once. */
ridgez_status rdz_extent_read(const rdz_extent *file, uint64_t position, uint8_t *data,
                              size_t size);

/* The same file with another limit. */
static inline rdz_extent rdz_extent_up_to(const rdz_extent *file, uint64_t end)
{
    rdz_extent part = *file;
    part.end = end;
    return part;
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
