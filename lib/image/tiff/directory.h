/* A TIFF's directories as the file holds them. libtiff follows only the main chain, cuts text at
 * its first NUL, and replaces byte counts that it does not believe. */
#ifndef RDZ_TIFF_DIRECTORY_H
#define RDZ_TIFF_DIRECTORY_H

#include <ridgez_types.h>

typedef struct {
    const uint8_t *data;
    size_t size;
    bool big_endian, big_tiff;
    uint64_t *directories; /* the offsets of those with an image, in order; from malloc */
    size_t count, capacity;
    size_t end; /* of all that the directories point to */
} rdz_tiff_index;

/* The values of a tag. The count is 0 if it is missing or lies outside the file. */
typedef struct {
    const uint8_t *values;
    uint64_t count;
    unsigned size; /* of each */
} rdz_tiff_field;

#define RDZ_TIFF_LOST 0 /* the offset of no directory, since the header is there */

/* Lists each directory once: a directory, then its SubIFDs, then the next. Damaged if one lies
 * outside the file, or if they overlap. Such a directory is listed as RDZ_TIFF_LOST, and the others
 * that can be reached are still listed. */
ridgez_status rdz_tiff_make_index(const uint8_t *data, size_t size, rdz_tiff_index *index);

rdz_tiff_field rdz_tiff_find(const rdz_tiff_index *index, uint64_t directory, uint32_t tag);
/* 0 beyond the last. */
uint64_t rdz_tiff_value(const rdz_tiff_index *index, const rdz_tiff_field *field, uint64_t number);
/* The size of the values of all tags in a directory. */
uint64_t rdz_tiff_tag_bytes(const rdz_tiff_index *index, uint64_t directory);

#endif
