/* Reading, caching and checking the sensors' patterns of an archive. */
#include "codec/archive/read/v2/patterns.h"

#include "codec/archive/format/format.h"
#include "codec/grey/v2/pattern.h"
#include "lib/base/bytes.h"
#include "lib/base/monitor.h"

#include <stdlib.h>

enum {
    MAX_PATTERN_PIXELS = 1 << 22 /* the format fixes it */
};

/* The bytes are kept because decoding can fail on one caller's limit, and succeed for the next. */
typedef struct {
    uint32_t id;
    enum {
        PATTERN_UNREAD,
        PATTERN_READ,    /* `bytes` is set */
        PATTERN_DECODED, /* `decoded` is set too */
        PATTERN_LOST
    } state;
    ridgez_buffer bytes;
    rdz_pattern *decoded;
} cached_pattern;

struct rdz_patterns {
    const rdz_extent *file;
    const rdz_pattern_list *list;
    pthread_mutex_t *list_lock;

    pthread_mutex_t lock; /* guards the rest */
    uint64_t budget;      /* as in rdz_recover_record */
    uint64_t pixels;      /* of all the decoded patterns */
    size_t count;
    cached_pattern cached[RDZ_MAX_PATTERNS];
};

ridgez_status rdz_patterns_create(const rdz_extent *file, const rdz_pattern_list *list,
                                  pthread_mutex_t *list_lock, rdz_patterns **patterns)
{
    rdz_patterns *created = calloc(1, sizeof *created);
    if (!created || pthread_mutex_init(&created->lock, NULL) != 0) {
        free(created);
        return RIDGEZ_ERROR_MEMORY;
    }
    created->file = file;
    created->list = list;
    created->list_lock = list_lock;
    created->budget = rdz_one_pass_budget(file);
    *patterns = created;
    return RIDGEZ_OK;
}

void rdz_patterns_free(rdz_patterns *patterns)
{
    if (!patterns)
        return;
    for (size_t i = 0; i < patterns->count; i++) {
        ridgez_buffer_free(&patterns->cached[i].bytes);
        rdz_pattern_free(patterns->cached[i].decoded);
    }
    pthread_mutex_destroy(&patterns->lock);
    free(patterns);
}

typedef enum {
    RECORD_SOUND,
    RECORD_CORRECTED,
    RECORD_LOST
} record_health;

/* Reads one of a pattern's two records. Damage is no failure. `budget` and `bytes` may be NULL. */
static ridgez_status read_record(const rdz_extent *file, uint64_t position, uint32_t id,
                                 uint64_t *budget, ridgez_buffer *bytes, record_health *health)
{
    *health = RECORD_LOST;
    rdz_record record;
    ridgez_status status = rdz_recover_record(file, position, budget, &record);
    if (status)
        return rdz_is_fatal(status) ? status : RIDGEZ_OK;

    /* The id is the pattern's checksum, so it also confirms a correction. */
    uint32_t stated_id;
    ridgez_buffer pattern;
    if (rdz_parse_pattern(&record, &stated_id, &pattern) == RIDGEZ_OK && stated_id == id &&
        rdz_checksum_matches(rdz_pattern_id(&pattern), id)) {
        *health = record.corrected ? RECORD_CORRECTED : RECORD_SOUND;
        if (bytes)
            status = rdz_buffer_copy(bytes, pattern.data, pattern.size);
    }
    ridgez_buffer_free(&record.bytes);
    return status;
}

/* Reads an unread pattern from its first record, or else from its second. */
static ridgez_status read_pattern(rdz_patterns *patterns, const rdz_listed_pattern *listed,
                                  const ridgez_monitor *monitor, cached_pattern *pattern)
{
    record_health health;
    ridgez_status status = read_record(patterns->file, listed->first, listed->id, &patterns->budget,
                                       &pattern->bytes, &health);
    bool met_damage = health != RECORD_SOUND;
    if (!status && health == RECORD_LOST)
        status = read_record(patterns->file, listed->second, listed->id, &patterns->budget,
                             &pattern->bytes, &health);
    if (status)
        return status;
    pattern->state = health == RECORD_LOST ? PATTERN_LOST : PATTERN_READ;
    if (pattern->state == PATTERN_READ && met_damage)
        rdz_report(monitor, RIDGEZ_OK, "restored in spite of damage to its sensor's pattern");
    return RIDGEZ_OK;
}

static ridgez_status decode_pattern(rdz_patterns *patterns, uint64_t max_pixels,
                                    cached_pattern *pattern)
{
    /* Decoded patterns stay in memory, so their total has a limit too. */
    if (patterns->pixels > RIDGEZ_DEFAULT_MAX_PIXELS)
        return RIDGEZ_ERROR_LIMIT;
    if (max_pixels == 0 || max_pixels > MAX_PATTERN_PIXELS)
        max_pixels = MAX_PATTERN_PIXELS;
    ridgez_status status =
        rdz_pattern_load(pattern->bytes.data, pattern->bytes.size, max_pixels, &pattern->decoded);
    if (rdz_is_loss(status)) {
        pattern->state = PATTERN_LOST;
        return RIDGEZ_OK;
    }
    if (status)
        return status;
    pattern->state = PATTERN_DECODED;
    patterns->pixels += (uint64_t)pattern->decoded->width * pattern->decoded->height;
    return RIDGEZ_OK;
}

/* Finds an id in the cache, or adds it there as unread. Returns NULL if the cache is full. */
static cached_pattern *find_or_add(rdz_patterns *patterns, uint32_t id)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (patterns->cached[i].id == id)
            return &patterns->cached[i];
    if (patterns->count == RDZ_MAX_PATTERNS)
        return NULL;
    cached_pattern *added = &patterns->cached[patterns->count++];
    *added = (cached_pattern){.id = id, .state = PATTERN_UNREAD};
    return added;
}

/* The caller holds the cache's lock. */
static ridgez_status get_listed(rdz_patterns *patterns, const rdz_listed_pattern *listed,
                                const ridgez_options *options, const rdz_pattern **decoded)
{
    cached_pattern *pattern = find_or_add(patterns, listed->id);
    if (!pattern)
        return RIDGEZ_OK;
    ridgez_status status = RIDGEZ_OK;
    if (pattern->state == PATTERN_UNREAD)
        status = read_pattern(patterns, listed, options->monitor, pattern);
    if (pattern->state == PATTERN_READ)
        status = decode_pattern(patterns, options->max_pixels, pattern);
    if (pattern->state == PATTERN_DECODED)
        *decoded = pattern->decoded;
    return status;
}

static bool find_listed(const rdz_patterns *patterns, uint32_t id, rdz_listed_pattern *listed)
{
    pthread_mutex_lock(patterns->list_lock);
    size_t index = rdz_pattern_index(patterns->list, id);
    bool found = index < patterns->list->count;
    if (found)
        *listed = patterns->list->at[index];
    pthread_mutex_unlock(patterns->list_lock);
    return found;
}

ridgez_status rdz_patterns_get(rdz_patterns *patterns, uint32_t id, const ridgez_options *options,
                               const rdz_pattern **pattern)
{
    *pattern = NULL;
    rdz_listed_pattern listed;
    if (!find_listed(patterns, id, &listed))
        return RIDGEZ_OK;
    pthread_mutex_lock(&patterns->lock);
    ridgez_status status = get_listed(patterns, &listed, options, pattern);
    pthread_mutex_unlock(&patterns->lock);
    return status;
}

/* Whether the pattern has two records, and both are as they were written. */
static ridgez_status check_pattern(const rdz_extent *file, const rdz_listed_pattern *listed,
                                   bool *sound)
{
    *sound = false;
    if (listed->first == listed->second)
        return RIDGEZ_OK;
    record_health health;
    ridgez_status status = read_record(file, listed->first, listed->id, NULL, NULL, &health);
    if (!status && health == RECORD_SOUND)
        status = read_record(file, listed->second, listed->id, NULL, NULL, &health);
    *sound = health == RECORD_SOUND;
    return status;
}

ridgez_status rdz_patterns_check(const rdz_patterns *patterns, rdz_task *task, uint64_t *damaged)
{
    for (size_t i = 0; i < patterns->list->count; i++) {
        bool sound;
        ridgez_status status = check_pattern(patterns->file, &patterns->list->at[i], &sound);
        if (status)
            return status;
        if (sound)
            continue;
        *damaged += 1;
        rdz_task_notify(task, (ridgez_event){.kind = RIDGEZ_EVENT_CORRECTED,
                                             .text = "a copy of a sensor's pattern is damaged"});
    }
    return RIDGEZ_OK;
}
