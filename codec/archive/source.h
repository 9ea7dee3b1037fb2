/* Reading sources: the files, folders, links and images that a caller wants stored in an archive,
 * or compared with its entries.
 *
 * A file may change while it is read. So a source is opened once, read through that descriptor, and
 * confirmed to be unchanged afterwards. */
#ifndef RDZ_ARCHIVE_SOURCE_H
#define RDZ_ARCHIVE_SOURCE_H

#include "codec/archive/read/visit.h"
#include "lib/base/xxh64.h"
#include "lib/sys/access.h"

#include <sys/stat.h>

/* A source that is open. Its failures are explained to its listener, so it must not be moved. */
typedef struct {
    const ridgez_source *source;
    rdz_listener listener;
    bool is_folder, is_link;
    const ridgez_image *image; /* if the source is an image in memory; otherwise NULL */
    uint64_t size;             /* of a file, or of a link's target */
    ridgez_attributes attributes;
    rdz_xxh64 read_so_far; /* of the bytes that were read in order, from the first on */

    /* Of a source with a path. */
    int fd;             /* of a regular file; otherwise -1 */
    struct stat status; /* when it was opened */
    rdz_access access;
    char target[RIDGEZ_MAX_NAME + 1]; /* of a link */
} rdz_input;

/* Whether a caller's sources are fit to be opened. */
bool rdz_sources_valid(const ridgez_source *sources, size_t count);

/* Close the input even if this fails. Its listener and attributes stay valid after closing. */
ridgez_status rdz_input_open(rdz_input *input, rdz_task *task, const ridgez_source *source);
void rdz_input_close(rdz_input *input);

/* Reads bytes of a file or of a link's target, which must lie within `size`. */
ridgez_status rdz_input_read(rdz_input *input, uint64_t position, uint8_t *data, size_t size);
/* Call after the last read. Fails if the file has changed since it was opened. */
ridgez_status rdz_input_confirm(rdz_input *input);

/* Gives the XXH64 of all the bytes, and confirms them. It reads only those that the last pass from
 * the first byte on has left, so the sum is of the very bytes that this pass saw. */
ridgez_status rdz_input_sum(rdz_input *input, uint64_t *sum);

/* Whether a file has an image's signature or a raw image's size, and is not too large to load. */
ridgez_status rdz_input_claims_image(rdz_input *input, bool *claims);
/* Reads and confirms all of such a file. */
ridgez_status rdz_input_load(rdz_input *input, ridgez_buffer *file);

/* Whether the options ask for the image of a file, and not for its bytes. */
bool rdz_wants_image_only(const ridgez_archive_options *options);

/* Gives the source's image, with the resolution and the text that the options leave it.
 * RIDGEZ_ERROR_FORMAT if it is no image. Free the image even if this fails. */
ridgez_status rdz_input_unbinarized(rdz_input *input, ridgez_image *image);
/* Binarizes that image in place, if the options say so. */
ridgez_status rdz_input_binarize(rdz_input *input, ridgez_image *image);

/* Whether the entry of a visit holds what the input does. This is in diff.c. */
ridgez_status rdz_input_compare(rdz_input *input, const rdz_visit *visit, bool *same);

#endif
