/* Learning the patterns of the sensors that new grey prints come from.
 *
 * A sensor's prints have one size, so the prints are sorted by size and taken in windows. A sample
 * of each window is decoded. The prints that show a known pattern are set aside, and a new one is
 * learned from the rest. It is kept if it promises to save more than its two copies cost. Which
 * pattern a print is coded with is decided when it is coded. */
#include "codec/archive/writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    WINDOW = 1024,
    MAX_SAMPLE = 128,
    MAX_SAMPLE_PIXELS = 64 << 20,
    /* No finger gives more than one part in this many of a pattern, or it might show. */
    LEAST_FINGERS = 8,
    PROBE_SPACING = 6, /* one sampled print in so many is really coded with a pattern on trial */
    NEAREST = 4 /* by descriptor, aligned with each print to find the impressions of its finger */
};

#define COPIES 2.0 /* of a pattern, in the archive */
#define MARGIN 1.1 /* by which the expected saving must exceed their cost */

ridgez_status rdz_writer_add_sensor(ridgez_archive_writer *writer, const rdz_sensor *sensor)
{
    const rdz_sensor *known = rdz_writer_sensor(writer, sensor->id);
    if (known)
        return known->bytes.size == sensor->bytes.size &&
                       memcmp(known->bytes.data, sensor->bytes.data, known->bytes.size) == 0
                   ? RIDGEZ_OK
                   : RIDGEZ_ERROR_UNSUPPORTED;
    if (writer->sensor_count == RDZ_MAX_SENSORS)
        return RIDGEZ_ERROR_LIMIT;
    writer->sensors[writer->sensor_count++] = sensor;
    return RIDGEZ_OK;
}

const rdz_sensor *rdz_writer_sensor(const ridgez_archive_writer *writer, uint32_t id)
{
    for (size_t i = 0; i < writer->sensor_count; i++)
        if (writer->sensors[i]->id == id)
            return writer->sensors[i];
    return NULL;
}

const rdz_sensor *rdz_best_sensor(const ridgez_archive_writer *writer, const ridgez_image *page)
{
    const rdz_sensor *best = NULL;
    double most = sizeof best->id;
    for (size_t i = 0; page->kind == RIDGEZ_KIND_GREY && i < writer->sensor_count; i++) {
        double saving = rdz_pattern_saving(writer->sensors[i]->pattern, &page->raster);
        if (saving > most) {
            most = saving;
            best = writer->sensors[i];
        }
    }
    return best;
}

typedef struct {
    const rdz_member *member;
    rdz_content content;
    bool open;       /* no pattern is known for it yet */
    bool chosen;     /* to learn from */
    double saving;   /* by the pattern on trial: an estimate */
    double measured; /* and what coding gave, if it is a probe */

    ridgez_print *print;
    rdz_descriptor descriptor;
    size_t mates[NEAREST], mate_count;
    size_t finger; /* the first sampled print of its finger */
} sampled;

typedef struct {
    ridgez_archive_writer *writer;
    sampled prints[MAX_SAMPLE];
    size_t count;
    double weight; /* how many prints of the window each stands for */
    bool fingers_known;
    rdz_sensor trial;
} sample;

static ridgez_status for_each_print(sample *s, rdz_job *job)
{
    return rdz_task_run(&s->writer->task, NULL, s->count, job, s);
}

static ridgez_status load_print(void *context, size_t index)
{
    sample *s = context;
    sampled *print = &s->prints[index];
    ridgez_status status = rdz_member_content(s->writer, print->member, &print->content);
    print->open = !status && !rdz_best_sensor(s->writer, &print->content.image);
    return status;
}

static ridgez_status describe_print(void *context, size_t index)
{
    sampled *print = &((sample *)context)->prints[index];
    ridgez_status status = ridgez_print_create(&print->content.image, &print->print);
    if (!status)
        rdz_print_describe(print->print, &print->descriptor);
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

static ridgez_status find_mates(void *context, size_t index)
{
    sample *s = context;
    sampled *print = &s->prints[index];
    bool tried[MAX_SAMPLE] = {false};
    tried[index] = true;
    for (int n = 0; n < NEAREST && print->descriptor.count; n++) {
        size_t nearest = index;
        uint32_t least = UINT32_MAX;
        for (size_t i = 0; i < s->count; i++) {
            const rdz_descriptor *other = &s->prints[i].descriptor;
            uint32_t distance = rdz_descriptor_distance(&print->descriptor, other);
            if (!tried[i] && other->count && distance < least) {
                least = distance;
                nearest = i;
            }
        }
        if (nearest == index)
            break;
        tried[nearest] = true;
        ridgez_alignment alignment;
        ridgez_status status =
            rdz_align_quickly(print->print, s->prints[nearest].print, &alignment);
        if (status)
            return status;
        if (alignment.aligned)
            print->mates[print->mate_count++] = nearest;
    }
    return RIDGEZ_OK;
}

/* Prints are of one finger if a path of alignments joins them. */
static ridgez_status find_fingers(sample *s)
{
    ridgez_status status = for_each_print(s, describe_print);
    if (!status)
        status = for_each_print(s, find_mates);
    for (size_t i = 0; i < s->count; i++)
        s->prints[i].finger = i;
    for (size_t i = 0; i < s->count; i++) {
        for (size_t m = 0; m < s->prints[i].mate_count; m++) {
            size_t a = s->prints[i].finger, b = s->prints[s->prints[i].mates[m]].finger;
            for (size_t j = 0; j < s->count; j++)
                if (s->prints[j].finger == (a > b ? a : b))
                    s->prints[j].finger = a > b ? b : a;
        }
    }
    s->fingers_known = true;
    return status;
}

/* A page that shows no minutiae has no finger to count. */
static bool counts(const sampled *print)
{
    return print->chosen && print->descriptor.count;
}

/* Drops prints of the most frequent finger until none has more than its share. Whether any went. */
static bool even_out_fingers(sample *s)
{
    size_t of_finger[MAX_SAMPLE] = {0}, total = 0;
    for (size_t i = 0; i < s->count; i++) {
        of_finger[s->prints[i].finger] += counts(&s->prints[i]);
        total += counts(&s->prints[i]);
    }
    for (size_t dropped = 0;; dropped++, total--) {
        sampled *excess = NULL;
        for (sampled *print = s->prints; print < s->prints + s->count; print++)
            if (counts(print) && (!excess || of_finger[print->finger] >= of_finger[excess->finger]))
                excess = print;
        if (!excess || of_finger[excess->finger] * LEAST_FINGERS <= total)
            return dropped > 0;
        excess->chosen = false;
        of_finger[excess->finger]--;
    }
}

/* The member's stream is of the fast level, so one with the pattern tells what that saves. */
static ridgez_status measure_saving(const sample *s, sampled *print)
{
    const ridgez_options options = {.max_pixels = s->writer->task.options.max_pixels,
                                    .level = RIDGEZ_LEVEL_FAST,
                                    .cache = s->writer->models,
                                    .force = true,
                                    .pattern = s->trial.pattern};
    ridgez_buffer stream;
    ridgez_status status = rdz_content_encode(&print->content, &options, &stream);
    print->measured =
        (double)print->member->pieces->size - (double)(stream.size + sizeof s->trial.id);
    ridgez_buffer_free(&stream);
    return status;
}

static ridgez_status estimate_saving(void *context, size_t index)
{
    sample *s = context;
    sampled *print = &s->prints[index];
    print->saving =
        print->open ? rdz_pattern_saving(s->trial.pattern, &print->content.image.raster) : 0;
    return print->saving > 0 && index % PROBE_SPACING == 0 ? measure_saving(s, print) : RIDGEZ_OK;
}

static void drop_trial(sample *s)
{
    ridgez_buffer_free(&s->trial.bytes);
    rdz_pattern_free(s->trial.pattern);
    s->trial.pattern = NULL;
}

/* Puts the pattern of the chosen prints on trial, if they have one. */
static ridgez_status learn(sample *s)
{
    const ridgez_raster *pages[MAX_SAMPLE];
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        if (s->prints[i].chosen)
            pages[count++] = &s->prints[i].content.image.raster;
    rdz_listener listener;
    rdz_listen(&listener, &s->writer->task, s->prints->member->name, NULL);
    drop_trial(s);
    ridgez_status status = rdz_pattern_learn(pages, count, &listener.monitor, &s->trial.bytes);
    if (status || !s->trial.bytes.size)
        return status;
    s->trial.id = rdz_sensor_id(&s->trial.bytes);
    status = rdz_pattern_load(s->trial.bytes.data, s->trial.bytes.size, RDZ_MAX_PATTERN_PIXELS,
                              &s->trial.pattern);
    return status ? status : for_each_print(s, estimate_saving);
}

/* The estimates tell which prints gain, and the probes set their scale right. */
static bool trial_pays(const sample *s)
{
    double estimated = 0, probed = 0, measured = 0;
    for (size_t i = 0; s->trial.pattern && i < s->count; i++) {
        const sampled *print = &s->prints[i];
        estimated += print->saving;
        if (print->saving > 0 && i % PROBE_SPACING == 0) {
            probed += print->saving;
            measured += print->measured;
        }
    }
    double expected = estimated * s->weight * (probed > 0 ? measured / probed : 1);
    return s->trial.pattern && expected > MARGIN * COPIES * (double)s->trial.bytes.size;
}

/* Prints of another sensor gain little or nothing, and only blur the pattern. Whether there were
 * enough of them to learn it again. */
static bool drop_other_sensors(sample *s)
{
    enum {
        LEAST_SHARE = 4, /* of the mean saving, that a print of this sensor reaches */
        OTHERS_SHARE = 4 /* of the prints, that is worth it */
    };
    double total = 0;
    size_t chosen = 0, others = 0;
    for (size_t i = 0; i < s->count; i++) {
        total += s->prints[i].chosen ? s->prints[i].saving : 0;
        chosen += s->prints[i].chosen;
    }
    double least = total / (double)chosen / LEAST_SHARE;
    for (size_t i = 0; i < s->count; i++)
        others += s->prints[i].chosen && s->prints[i].saving <= least;
    if (others * OTHERS_SHARE < chosen)
        return false;
    for (size_t i = 0; i < s->count; i++)
        s->prints[i].chosen &= s->prints[i].saving > least;
    return true;
}

/* The id of a pattern that is lost must not come to mean another. */
static bool has_room_for(const ridgez_archive_writer *writer, uint32_t id)
{
    const rdz_sensor_places *old =
        writer->before && !writer->rewrite ? &writer->before->root.sensors : NULL;
    size_t count = writer->sensor_count + (old ? old->count : 0);
    return count < RDZ_MAX_SENSORS && !rdz_writer_sensor(writer, id) &&
           (!old || rdz_find_sensor(old, id) == old->count);
}

/* Looks for one more pattern among the open prints. */
static ridgez_status find_pattern(sample *s, bool *found)
{
    ridgez_archive_writer *writer = s->writer;
    for (size_t i = 0; i < s->count; i++)
        s->prints[i].chosen = s->prints[i].open;
    ridgez_status status = learn(s);
    if (!status && s->trial.pattern && drop_other_sensors(s))
        status = learn(s);
    if (!status && trial_pays(s) && !s->fingers_known)
        status = find_fingers(s);
    if (!status && trial_pays(s) && even_out_fingers(s))
        status = learn(s);
    *found = !status && trial_pays(s) && has_room_for(writer, s->trial.id);
    if (!*found)
        return status;
    for (size_t i = 0; i < s->count; i++)
        s->prints[i].open &= !s->prints[i].chosen && s->prints[i].saving <= 0;
    rdz_sensor *kept = &writer->learned[writer->learned_count++];
    *kept = s->trial;
    s->trial = (rdz_sensor){0};
    return rdz_writer_add_sensor(writer, kept);
}

static ridgez_status search_window(ridgez_archive_writer *writer, rdz_member **members,
                                   size_t count)
{
    sample *s = calloc(1, sizeof *s);
    if (!s)
        return RIDGEZ_ERROR_MEMORY;
    size_t fitting =
        (size_t)(MAX_SAMPLE_PIXELS / ((uint64_t)members[0]->width * members[0]->height));
    s->writer = writer;
    s->count = count < MAX_SAMPLE ? count : MAX_SAMPLE;
    s->count = s->count < fitting ? s->count : fitting;
    s->weight = (double)count / (double)s->count;
    for (size_t i = 0; i < s->count; i++)
        s->prints[i].member = members[i * count / s->count];
    ridgez_status status = for_each_print(s, load_print);
    for (bool found = true; found && !status;)
        status = find_pattern(s, &found);
    for (size_t i = 0; i < s->count; i++) {
        rdz_content_free(&s->prints[i].content);
        ridgez_print_free(s->prints[i].print);
    }
    drop_trial(s);
    free(s);
    return status;
}

typedef struct {
    uint32_t width, height;
    size_t index; /* of the member */
} sized;

static int by_size(const void *first, const void *second)
{
    const sized *a = first, *b = second;
    if (a->width != b->width)
        return a->width < b->width ? -1 : 1;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static ridgez_status search_windows(ridgez_archive_writer *writer, const sized *prints,
                                    size_t count)
{
    ridgez_status status = rdz_task_stage(&writer->task, "learning sensors", count);
    for (size_t first = 0, size; first < count && !status; first += size) {
        rdz_member *window[WINDOW];
        for (size = 0; size < WINDOW && first + size < count &&
                       prints[first + size].width == prints[first].width &&
                       prints[first + size].height == prints[first].height;
             size++)
            window[size] = writer->members.at[prints[first + size].index];
        if (size >= RDZ_PATTERN_LEAST_TOUCHES)
            status = search_window(writer, window, size);
        if (!status)
            status = rdz_task_advance(&writer->task, size);
    }
    return status;
}

/* One that cannot be read is of no use here, and no reason to stop. */
static ridgez_status add_old_sensors(ridgez_archive_writer *writer)
{
    const ridgez_archive *old = writer->before;
    const ridgez_options options = {.max_pixels = writer->task.options.max_pixels};
    for (size_t i = 0; old && i < old->root.sensors.count; i++) {
        const rdz_sensor *sensor;
        ridgez_status status =
            rdz_archive_sensor(old, old->root.sensors.at[i].id, &options, &sensor);
        if (rdz_is_fatal(status))
            return status;
        if (!status)
            rdz_writer_add_sensor(writer, sensor);
    }
    return RIDGEZ_OK;
}

ridgez_status rdz_find_sensors(ridgez_archive_writer *writer)
{
    sized *prints = calloc(writer->members.count + 1, sizeof *prints);
    if (!prints)
        return RIDGEZ_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < writer->members.count; i++) {
        const rdz_member *member = writer->members.at[i];
        if (member->present && !member->from && member->may_have_pattern)
            prints[count++] = (sized){member->width, member->height, i};
    }
    qsort(prints, count, sizeof *prints, by_size);
    ridgez_status status = count ? add_old_sensors(writer) : RIDGEZ_OK;
    if (!status && count)
        status = search_windows(writer, prints, count);
    free(prints);
    return status;
}
