/* The pairs that `ridgez mi` measures, and their prints. */
#include "tools/ridgez/mi_pairs.h"

#include "tools/common/message.h"

#include "lib/sys/array.h"

static bool make_prints(pair_plan *plan, size_t count)
{
    plan->prints = calloc(count + 1, sizeof *plan->prints);
    if (!plan->prints)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (; plan->print_count < count; plan->print_count++)
        pthread_mutex_init(&plan->prints[plan->print_count].mutex, NULL);
    return true;
}

static bool add_pair(pair_plan *plan, size_t x, size_t y, pair_kind kind)
{
    plan->prints[x].uses_left++;
    plan->prints[y].uses_left++;
    return ARRAY_APPEND(plan->pairs, plan->count, plan->capacity, (planned_pair){x, y, kind}) ||
           fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

bool plan_listed_pairs(pair_plan *plan, operands paths, const image_settings *settings)
{
    bool done = make_prints(plan, paths.count);
    for (size_t i = 0; done && i < paths.count; i++) {
        plan->prints[i].path = paths.names[i];
        plan->prints[i].settings = *settings;
        done = i % 2 == 0 || add_pair(plan, i - 1, i, PAIR_MATES);
    }
    return done;
}

/* A run of fingers. */
typedef struct {
    size_t first, count;
} finger_range;

static bool same_source(const collection *set, size_t a, size_t b)
{
    return strcmp(set->entries[set->fingers[a].first].source,
                  set->entries[set->fingers[b].first].source) == 0;
}

static finger_range source_from(const collection *set, size_t first)
{
    finger_range source = {first, 1};
    while (first + source.count < set->finger_count &&
           same_source(set, first, first + source.count))
        source.count++;
    return source;
}

/* A finger's impressions meet the following fingers in turn, so that a small set has a control pair
 * of every two fingers, and one finger under two names is found. */
static bool add_finger(pair_plan *plan, const collection *set, size_t index, finger_range others,
                       unsigned short random[3])
{
    const finger_entry *finger = &set->fingers[index];
    bool done = true;
    for (size_t i = 0; done && i < finger->count; i++) {
        for (size_t j = i + 1; done && j < finger->count; j++)
            done = add_pair(plan, finger->first + i, finger->first + j, PAIR_MATES);
        if (!done || others.count < 2)
            continue;
        size_t step = 1 + i % (others.count - 1);
        const finger_entry *other =
            &set->fingers[others.first + (index - others.first + step) % others.count];
        size_t stranger = other->first + (size_t)nrand48(random) % other->count;
        done = add_pair(plan, finger->first + i, stranger, PAIR_CONTROL) &&
               add_pair(plan, finger->first + i, stranger, PAIR_CONTROL_AT_IDENTITY);
    }
    return done;
}

bool plan_by_finger(pair_plan *plan, const collection *set, const image_settings *settings,
                    int seed)
{
    if (set->count == set->finger_count)
        return fail(
            NULL, "no finger has two impressions; name them FINGER_1.png, FINGER_2.png and so on");
    bool done = make_prints(plan, set->count);
    for (size_t i = 0; done && i < set->count; i++) {
        plan->prints[i].path = set->entries[i].path;
        plan->prints[i].settings = collection_settings(&set->entries[i], settings);
    }
    unsigned short random[3] = {1, (unsigned short)seed, (unsigned short)(seed >> 16)};
    finger_range source = {0}, all = {0, set->finger_count};
    for (size_t i = 0; done && i < set->finger_count; i++) {
        if (i == source.first + source.count)
            source = source_from(set, i);
        /* The control shares the sensor if it can: a folder is likely to be of one. */
        done = add_finger(plan, set, i, source.count > 1 ? source : all, random);
    }
    return done;
}

void plan_free(pair_plan *plan)
{
    for (size_t i = 0; i < plan->print_count; i++)
        pthread_mutex_destroy(&plan->prints[i].mutex);
    free(plan->prints);
    free(plan->pairs);
    *plan = (pair_plan){0};
}

static void load(shared_print *print, const coder *coding)
{
    const char *name = input_name(print->path);
    if (!measured_load(coding, print->path, &print->settings, true, &print->image,
                       &print->recognition))
        return;
    print->scale = scale_of(name, &print->image, &print->settings);
    /* With no resolution, as `compress --given` analyses it: the sizes must be those of its
     * streams. */
    ridgez_image pixels = print->image;
    pixels.resolution = (ridgez_resolution){0};
    check_status(name, ridgez_print_create(&pixels, &print->analysis));
}

bool print_acquire(shared_print *print, const coder *coding)
{
    pthread_mutex_lock(&print->mutex);
    if (!print->tried)
        load(print, coding);
    print->tried = true;
    pthread_mutex_unlock(&print->mutex);
    return print->analysis;
}

void print_release(shared_print *print)
{
    pthread_mutex_lock(&print->mutex);
    if (--print->uses_left == 0) {
        ridgez_print_free(print->analysis);
        ridgez_image_free(&print->image);
        print->analysis = NULL;
    }
    pthread_mutex_unlock(&print->mutex);
}
