/* Where an archive of ridgez 0.2.0 keeps the patterns of its sensors.
 *
 * That release learned the pattern that a sensor leaves on every print (codec/grey/v2/pattern.h),
 * and coded grey entries with it. An entry names its pattern by an id. Many entries depend on one
 * pattern, so it is stored twice, in two equal records, and the index's root lists where they lie.
 *
 * No pattern is written any more. But a writer that appends to such an archive must repeat the list
 * in its new root. */
#ifndef RDZ_ARCHIVE_PATTERN_LIST_H
#define RDZ_ARCHIVE_PATTERN_LIST_H

#include "codec/archive/format/record.h"

enum {
    RDZ_MAX_PATTERNS = 255
};

typedef struct {
    uint32_t id;
    uint64_t first, second; /* the positions of its records; equal if only one is known */
} rdz_listed_pattern;

/* Starts zeroed. */
typedef struct {
    size_t count;
    rdz_listed_pattern at[RDZ_MAX_PATTERNS];
} rdz_pattern_list;

/* The list opens the content of a root's record, and its length is that record's `extra`. The first
 * function returns this `extra`. The second returns false if it is too large. */
unsigned rdz_put_pattern_list(rdz_writer *content, uint64_t root_position,
                              const rdz_pattern_list *list);
bool rdz_get_pattern_list(rdz_record *root, rdz_pattern_list *list);

/* The index of an id in the list, or the list's count if it is not there. */
size_t rdz_pattern_index(const rdz_pattern_list *list, uint32_t id);

/* Adds a pattern's record that a scan has found to the list, which may be NULL. */
ridgez_status rdz_list_pattern_record(rdz_pattern_list *list, const rdz_record *record);

/* The id is a checksum of the pattern's bytes. It is never 0, which stands for no pattern. */
uint32_t rdz_pattern_id(const ridgez_buffer *pattern);
/* Gives the id that the record states, unverified. The pattern points into the record. */
ridgez_status rdz_parse_pattern(const rdz_record *record, uint32_t *id, ridgez_buffer *pattern);

#endif
