/* The pairs that `ridgez mi` measures, and their prints. */
#include "tools/ridgez/mi_pairs.h"

#include "tools/common/collection.h"
#include "tools/common/message.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A listed print stays in memory for its next pair only if that comes within so many paths.
     * That bounds the prints in memory, whatever the order of the list. */
    SHARING_REACH = 64
};

/* Makes the prints of the plan's pairs, which still lack their paths and settings. */
static bool make_prints(pair_plan *plan, size_t count)
{
    plan->prints = calloc(count + 1, sizeof *plan->prints);
    plan->is_copy = calloc(plan->list.count + 1, sizeof *plan->is_copy);
    if (!plan->prints || !plan->is_copy)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    plan->print_count = count;
    for (size_t i = 0; i < count; i++)
        pthread_mutex_init(&plan->prints[i].mutex, NULL);
    for (size_t i = 0; i < plan->list.count; i++) {
        plan->prints[plan->list.pairs[i].x].uses_left++;
        plan->prints[plan->list.pairs[i].x].uses_as_x_left++;
        plan->prints[plan->list.pairs[i].y].uses_left++;
    }
    return true;
}

/* The number of the print that the list's path at `index` stands for, once that is known. */
static size_t *print_number(const ridgez_pair_list *list, size_t index)
{
    ridgez_pair *pair = &list->pairs[index / 2];
    return index % 2 ? &pair->y : &pair->x;
}

/* Gives each path the number of a near one that is the same, or else the next free number. Returns
 * the count of prints. */
static size_t number_prints(const ridgez_pair_list *list, operands paths)
{
    size_t count = 0;
    for (size_t i = 0; i < paths.count; i++) {
        size_t same = i > SHARING_REACH ? i - SHARING_REACH : 0;
        while (strcmp(paths.names[same], paths.names[i]) != 0)
            same++;
        *print_number(list, i) = same < i ? *print_number(list, same) : count++;
    }
    return count;
}

bool plan_listed_pairs(pair_plan *plan, operands paths, const image_settings *settings)
{
    ridgez_pair_list *list = &plan->list;
    list->count = paths.count / 2;
    list->pairs = calloc(list->count + 1, sizeof *list->pairs);
    if (!list->pairs)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; i < list->count; i++)
        list->pairs[i].kind = RIDGEZ_PAIR_MATES;
    if (!make_prints(plan, number_prints(list, paths)))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        shared_print *print = &plan->prints[*print_number(list, i)];
        print->path = paths.names[i];
        print->settings = *settings;
    }
    return true;
}

static const char *source_of(const collection *set, size_t finger)
{
    return set->entries[set->fingers[finger].first].source;
}

/* The prints of one folder or manifest are likely to be from one sensor. */
static ridgez_status choose_pairs(const collection *set, int seed, ridgez_pair_list *list)
{
    ridgez_finger *fingers = calloc(set->finger_count, sizeof *fingers);
    if (!fingers)
        return RIDGEZ_ERROR_MEMORY;
    size_t sensor = 0;
    for (size_t i = 0; i < set->finger_count; i++) {
        if (i > 0 && strcmp(source_of(set, i - 1), source_of(set, i)) != 0)
            sensor++;
        fingers[i] = (ridgez_finger){.impressions = set->fingers[i].count, .sensor = sensor};
    }
    ridgez_status status = ridgez_choose_pairs(fingers, set->finger_count, (uint32_t)seed, list);
    free(fingers);
    return status;
}

bool plan_by_finger(pair_plan *plan, const collection *set, const image_settings *settings,
                    int seed)
{
    if (set->count == set->finger_count)
        return fail(
            NULL, "no finger has two impressions; name them FINGER_1.png, FINGER_2.png and so on");
    if (!check_status(NULL, choose_pairs(set, seed, &plan->list)))
        return false;
    if (!make_prints(plan, set->count))
        return false;
    for (size_t i = 0; i < set->count; i++) {
        plan->prints[i].path = set->entries[i].path;
        plan->prints[i].settings = collection_settings(&set->entries[i], settings);
    }
    return true;
}

void plan_free(pair_plan *plan)
{
    for (size_t i = 0; i < plan->print_count; i++)
        pthread_mutex_destroy(&plan->prints[i].mutex);
    free(plan->prints);
    free(plan->is_copy);
    ridgez_pair_list_free(&plan->list);
    *plan = (pair_plan){0};
}

static bool prepare_as_x(shared_print *print, const coder *coding, const region_choice *region)
{
    const char *name = input_name(print->path);
    if (!region_make_mask(region, name, &print->image, &print->mask))
        return false;
    file_monitor watcher;
    ridgez_options options = coding->options;
    options.monitor = monitor_file(&watcher, name);
    ridgez_status status = shared_page_analyse(print->page, &print->analysis);
    options.print = print->analysis;
    if (!status)
        status = ridgez_baseline_create(&print->image, &options, &print->baseline);
    return check_monitored(&watcher, status);
}

static bool load(shared_print *print, const coder *coding, const region_choice *region)
{
    const char *name = input_name(print->path);
    if (!measured_load(coding, print->path, &print->settings, true, &print->image,
                       &print->recognition))
        return false;
    print->kind = print->image.kind;
    print->scale = scale_of(name, &print->image, &print->settings);
    print->whole = !region->crop && print_is_whole(&print->image, &print->scale);
    return check_status(name,
                        shared_page_create(&print->image, &(ridgez_binarizer){0}, &print->page));
}

/* A print that cannot be an X, as when the mask does not fit it, can still be a Y. */
static bool print_acquire(shared_print *print, bool as_x, const coder *coding,
                          const region_choice *region)
{
    pthread_mutex_lock(&print->mutex);
    if (print->loading == STAGE_DUE)
        print->loading = load(print, coding, region) ? STAGE_DONE : STAGE_FAILED;
    bool ready = print->loading == STAGE_DONE;
    if (ready && as_x) {
        if (print->preparing_as_x == STAGE_DUE)
            print->preparing_as_x = prepare_as_x(print, coding, region) ? STAGE_DONE : STAGE_FAILED;
        ready = print->preparing_as_x == STAGE_DONE;
    }
    pthread_mutex_unlock(&print->mutex);
    return ready;
}

bool pair_acquire(const pair_plan *plan, const ridgez_pair *pair, const coder *coding,
                  const region_choice *region)
{
    return print_acquire(&plan->prints[pair->x], true, coding, region) &&
           print_acquire(&plan->prints[pair->y], false, coding, region);
}

static void print_release(shared_print *print, bool as_x)
{
    pthread_mutex_lock(&print->mutex);
    print->uses_left--;
    if (as_x)
        print->uses_as_x_left--;
    if (print->uses_as_x_left == 0) {
        ridgez_baseline_free(print->baseline);
        print->baseline = NULL;
        ridgez_bitmap_free(&print->mask);
    }
    if (print->uses_left == 0) {
        shared_page_free(print->page);
        ridgez_image_free(&print->image);
    }
    pthread_mutex_unlock(&print->mutex);
}

void pair_release(const pair_plan *plan, const ridgez_pair *pair)
{
    print_release(&plan->prints[pair->x], true);
    print_release(&plan->prints[pair->y], false);
}
