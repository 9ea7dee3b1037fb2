/* TIFF and BigTIFF.
 *
 * A file is a tree of directories. Each is a list of tags that describe one image, and point to its
 * blocks of pixels, which are strips or tiles. libtiff decodes and encodes the blocks.
 *
 * The directories are also parsed here, in directory.c, because libtiff follows only the main
 * chain, cuts text at its first NUL, and replaces byte counts that it does not believe. Exif uses
 * that parser too, so it is built even without libtiff. */
#ifndef RDZ_TIFF_H
#define RDZ_TIFF_H

#include "lib/image/page_sink.h"
#include "lib/image/row_source.h"

rdz_format_reader rdz_tiff_read;
rdz_format_writer rdz_tiff_write;

/* A file, and where its directories are. A directory is known by its offset. */
typedef struct {
    const uint8_t *data;
    size_t size;
    bool big_endian;
    bool big_tiff;
    uint64_t *directories; /* those with an image, in order; from malloc */
    size_t count, capacity;
    size_t end; /* of all that the directories point to, and so of the TIFF */
} rdz_tiff_index;

#define RDZ_TIFF_LOST 0 /* no directory has this offset, since the header is there */

/* Lists each directory once: a directory, then its SubIFDs, then the next. The file is damaged if
 * one lies outside it, or if they overlap. Such a directory is listed as RDZ_TIFF_LOST, and the
 * others that can be reached are still listed. */
ridgez_status rdz_tiff_make_index(const uint8_t *data, size_t size, rdz_tiff_index *index);

/* The values of a tag. The count is 0 if the tag is missing, or its values lie outside the file. */
typedef struct {
    const uint8_t *values;
    uint64_t count;
    unsigned size; /* of each value, in bytes */
} rdz_tiff_field;

rdz_tiff_field rdz_tiff_find(const rdz_tiff_index *index, uint64_t directory, uint32_t tag);
/* Gives 0 beyond the last value. */
uint64_t rdz_tiff_value(const rdz_tiff_index *index, const rdz_tiff_field *field, uint64_t number);
/* The first value of a tag, or `otherwise` if it has none. */
uint64_t rdz_tiff_number(const rdz_tiff_index *index, uint64_t directory, uint32_t tag,
                         uint64_t otherwise);

/* The offsets and the byte counts of the blocks. Some writers list tiles under the tags of strips,
 * so each comes from either kind of tag. */
rdz_tiff_field rdz_tiff_block_offsets(const rdz_tiff_index *index, uint64_t directory);
rdz_tiff_field rdz_tiff_block_sizes(const rdz_tiff_index *index, uint64_t directory);

/* The bytes that the values of all the tags in a directory take. */
uint64_t rdz_tiff_tag_bytes(const rdz_tiff_index *index, uint64_t directory);

/* Sets the layout's steps that turn a page upright, from the value of its Orientation tag. */
void rdz_tiff_orient(rdz_layout *layout, uint32_t orientation);

#endif
