/* Reading the sensors' patterns of an archive that ridgez 0.2.0 wrote.
 *
 * format/v2/pattern_list.h tells how they are stored. Many entries use one pattern, so an open
 * archive decodes each pattern once, when it is first needed, and all threads share it. */
#ifndef RDZ_ARCHIVE_PATTERNS_H
#define RDZ_ARCHIVE_PATTERNS_H

#include "codec/archive/format/v2/pattern_list.h"
#include "codec/archive/task.h"

struct rdz_pattern;

/* The cache of an archive's patterns. */
typedef struct rdz_patterns rdz_patterns;

/* The three arguments must last as long as the cache. A scan may still replace the list, and holds
 * `list_lock` while it does. */
ridgez_status rdz_patterns_create(const rdz_extent *file, const rdz_pattern_list *list,
                                  pthread_mutex_t *list_lock, rdz_patterns **patterns);
void rdz_patterns_free(rdz_patterns *patterns);

/* Gives the pattern of an id, which lasts as long as the cache. If the archive lacks it, or both of
 * its records are damaged, that is no failure, and the pattern is NULL. */
ridgez_status rdz_patterns_get(rdz_patterns *patterns, uint32_t id, const ridgez_options *options,
                               const struct rdz_pattern **pattern);

/* For each pattern that has a damaged or missing record, sends an event and adds 1 to `damaged`.
 * The list must not change any more. */
ridgez_status rdz_patterns_check(const rdz_patterns *patterns, rdz_task *task, uint64_t *damaged);

#endif
