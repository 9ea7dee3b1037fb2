/* The sensors' patterns that an archive of format version 2 may hold. Entries name one by its id,
 * and the root tells where its two records lie. They are only read: see codec/grey/v2/pattern.h. */
#ifndef RDZ_ARCHIVE_PATTERN_H
#define RDZ_ARCHIVE_PATTERN_H

#include "codec/archive/read/archive.h"
#include "codec/grey/v2/pattern.h"

enum {
    RDZ_MAX_PATTERN_PIXELS = 1 << 22 /* the format fixes it */
};

typedef struct {
    uint32_t id;
    ridgez_buffer bytes;
    rdz_pattern *pattern;
} rdz_sensor;

/* An archive reads and prepares each pattern once, for all threads. */
typedef struct rdz_sensors rdz_sensors;

ridgez_status rdz_sensors_create(uint64_t archive_size, rdz_sensors **sensors);
void rdz_sensors_free(rdz_sensors *sensors);

/* The result lasts until the archive is closed. RIDGEZ_ERROR_NEED_REFERENCE if it is lost. */
ridgez_status rdz_archive_sensor(const ridgez_archive *archive, uint32_t id,
                                 const ridgez_options *options, const rdz_sensor **sensor);

/* Whether both records of the root's pattern number `index` are as they were written. */
ridgez_status rdz_check_sensor(const ridgez_archive *archive, size_t index, bool *sound);

#endif
