/* Reading the sensors' patterns of an archive. */
#include "codec/archive/v2/pattern.h"

#include "codec/archive/read/chain.h"
#include "lib/base/checksum.h"
#include "lib/base/monitor.h"

#include <stdlib.h>

enum {
    CREDIT_PER_BYTE = 3 /* against records that overlap, as for entries */
};

typedef struct {
    rdz_sensor sensor;
    bool lost;
} slot;

struct rdz_sensors {
    pthread_mutex_t lock;
    uint64_t credit, pixels; /* of all that are prepared */
    size_t count;
    slot slots[RDZ_MAX_SENSORS];
};

ridgez_status rdz_sensors_create(uint64_t archive_size, rdz_sensors **sensors)
{
    rdz_sensors *created = calloc(1, sizeof *created);
    if (!created || pthread_mutex_init(&created->lock, NULL)) {
        free(created);
        return RIDGEZ_ERROR_MEMORY;
    }
    created->credit = CREDIT_PER_BYTE * archive_size;
    *sensors = created;
    return RIDGEZ_OK;
}

void rdz_sensors_free(rdz_sensors *sensors)
{
    if (!sensors)
        return;
    for (size_t i = 0; i < sensors->count; i++) {
        ridgez_buffer_free(&sensors->slots[i].sensor.bytes);
        rdz_pattern_free(sensors->slots[i].sensor.pattern);
    }
    pthread_mutex_destroy(&sensors->lock);
    free(sensors);
}

/* The id is the pattern's checksum, so it confirms a corrected record too. */
static ridgez_status read_record(const ridgez_archive *archive, uint64_t position, uint32_t id,
                                 uint64_t *credit, ridgez_buffer *bytes, bool *corrected)
{
    rdz_record record;
    uint32_t found;
    ridgez_buffer pattern;
    ridgez_status status = rdz_recover_record(&archive->file, position, credit, &record);
    if (!status)
        status = rdz_parse_sensor(&record, &found, &pattern);
    if (!status && (found != id || !rdz_checksum_matches(rdz_sensor_id(&pattern), id)))
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status && bytes)
        status = rdz_buffer_copy(bytes, pattern.data, pattern.size);
    *corrected = record.corrected;
    ridgez_buffer_free(&record.bytes);
    return status;
}

static bool find_place(const ridgez_archive *archive, uint32_t id, rdz_sensor_place *place)
{
    pthread_mutex_t *lock = (pthread_mutex_t *)&archive->lock;
    pthread_mutex_lock(lock);
    const rdz_sensor_places *places = &archive->root.sensors;
    size_t index = rdz_find_sensor(places, id);
    bool found = index < places->count;
    if (found)
        *place = places->at[index];
    pthread_mutex_unlock(lock);
    return found;
}

static ridgez_status read_either(const ridgez_archive *archive, const rdz_sensor_place *place,
                                 const ridgez_monitor *monitor, ridgez_buffer *bytes)
{
    uint64_t *credit = &archive->sensors->credit;
    bool damaged;
    ridgez_status status = read_record(archive, place->first, place->id, credit, bytes, &damaged);
    if (status == RIDGEZ_ERROR_DAMAGED) {
        status = read_record(archive, place->spare, place->id, credit, bytes, &damaged);
        damaged = true;
    }
    if (!status && damaged)
        rdz_report(monitor, RIDGEZ_OK, "restored in spite of damage to its sensor's pattern");
    return status;
}

/* Called with the lock held. */
static ridgez_status get_sensor(const ridgez_archive *archive, const rdz_sensor_place *place,
                                const ridgez_options *options, const rdz_sensor **sensor)
{
    rdz_sensors *known = archive->sensors;
    slot *s = known->slots;
    while (s < known->slots + known->count && s->sensor.id != place->id)
        s++;
    if (s == known->slots + RDZ_MAX_SENSORS)
        return RIDGEZ_ERROR_DAMAGED;
    known->count += s == known->slots + known->count;
    s->sensor.id = place->id;
    *sensor = &s->sensor;
    ridgez_status status = s->lost ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
    if (!status && !s->sensor.bytes.data)
        status = read_either(archive, place, options->monitor, &s->sensor.bytes);
    if (!status && !s->sensor.pattern) {
        uint64_t limit = options->max_pixels && options->max_pixels < RDZ_MAX_PATTERN_PIXELS
                             ? options->max_pixels
                             : RDZ_MAX_PATTERN_PIXELS;
        status = known->pixels > RIDGEZ_DEFAULT_MAX_PIXELS
                     ? RIDGEZ_ERROR_LIMIT
                     : rdz_pattern_load(s->sensor.bytes.data, s->sensor.bytes.size, limit,
                                        &s->sensor.pattern);
        if (!status)
            known->pixels += (uint64_t)s->sensor.pattern->width * s->sensor.pattern->height;
    }
    s->lost = status == RIDGEZ_ERROR_DAMAGED;
    return status;
}

ridgez_status rdz_archive_sensor(const ridgez_archive *archive, uint32_t id,
                                 const ridgez_options *options, const rdz_sensor **sensor)
{
    rdz_sensor_place place;
    if (!find_place(archive, id, &place))
        return RIDGEZ_ERROR_NEED_REFERENCE;
    pthread_mutex_lock(&archive->sensors->lock);
    ridgez_status status = get_sensor(archive, &place, options, sensor);
    pthread_mutex_unlock(&archive->sensors->lock);
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_ERROR_NEED_REFERENCE : status;
}

ridgez_status rdz_check_sensor(const ridgez_archive *archive, size_t index, bool *sound)
{
    const rdz_sensor_place *place = &archive->root.sensors.at[index];
    const uint64_t positions[] = {place->first, place->spare};
    *sound = place->first != place->spare;
    for (int i = 0; i < 2 && *sound; i++) {
        bool corrected;
        ridgez_status status =
            read_record(archive, positions[i], place->id, NULL, NULL, &corrected);
        if (rdz_is_fatal(status))
            return status;
        *sound = !status && !corrected;
    }
    return RIDGEZ_OK;
}
