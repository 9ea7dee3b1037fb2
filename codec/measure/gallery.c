/* Holds a gallery, and narrows it down to a few candidates for a probe.
 *
 * Each of three stages costs far more for a print than the one before, and passes on only its best:
 *
 *   1. Compare the descriptors, as an archive does to find mates.
 *   2. Align quickly, by the minutiae.
 *   3. Align thoroughly.
 *
 * The first two rest on minutiae, so a probe with few skips the first. A pair skips both if either
 * print is small. It is aligned by its detail, and if that leaves doubt, the best by their ridges.
 */
#include "codec/measure/gallery.h"

#include "lib/align/align.h"
#include "lib/align/print.h"
#include "lib/sys/array.h"

#include <stdlib.h>
#include <string.h>

/* A stage has surely found a mate if its best score reaches this. */
#define SURE_SCORE (2 * RIDGEZ_ALIGNED_SCORE)
#define SURE_SMALL_SCORE (RIDGEZ_ALIGNED_SCORE + 1)

enum {
    MINUTIAE_TO_SHORTLIST = 20,
    /* The first stage passes on so many prints, or one in so many of a larger gallery. */
    SHORTLIST = 256,
    SHORTLIST_SHARE = 8,
    /* The last stage gets at least so many, unless a mate has surely been found. */
    IN_DOUBT = 16
};

ridgez_status ridgez_gallery_create(ridgez_gallery **gallery)
{
    if (!gallery)
        return RIDGEZ_ERROR_ARGUMENT;
    *gallery = NULL;
    ridgez_gallery *made = calloc(1, sizeof *made);
    if (!made)
        return RIDGEZ_ERROR_MEMORY;
    if (pthread_mutex_init(&made->lock, NULL) != 0) {
        free(made);
        return RIDGEZ_ERROR_MEMORY;
    }
    ridgez_status status = ridgez_cache_create(&made->cache);
    if (status)
        ridgez_gallery_free(made);
    else
        *gallery = made;
    return status;
}

static void free_entry(rdz_gallery_entry *entry)
{
    free(entry->name);
    ridgez_print_free(entry->print);
}

void ridgez_gallery_free(ridgez_gallery *gallery)
{
    if (!gallery)
        return;
    for (size_t i = 0; i < gallery->count; i++)
        free_entry(&gallery->entries[i]);
    free(gallery->entries);
    ridgez_cache_free(gallery->cache);
    pthread_mutex_destroy(&gallery->lock);
    free(gallery);
}

ridgez_status ridgez_gallery_add(ridgez_gallery *gallery, const char *name,
                                 const ridgez_image *page)
{
    if (!gallery || !name)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_gallery_entry entry = {.name = strdup(name)};
    if (!entry.name)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = ridgez_print_create(page, &entry.print);
    if (!status) {
        rdz_print_describe(entry.print, &entry.descriptor);
        pthread_mutex_lock(&gallery->lock);
        if (!ARRAY_APPEND(gallery->entries, gallery->count, gallery->capacity, entry))
            status = RIDGEZ_ERROR_MEMORY;
        pthread_mutex_unlock(&gallery->lock);
    }
    if (status)
        free_entry(&entry);
    return status;
}

size_t ridgez_gallery_count(const ridgez_gallery *gallery)
{
    return gallery ? gallery->count : 0;
}

/* Each stage's measure breaks the ties of the next. The names break the rest, so that the order in
 * which threads added the prints does not matter. */
static int likeliest_first(const void *first, const void *second)
{
    const rdz_candidate *a = first;
    const rdz_candidate *b = second;
    if (a->alignment.score != b->alignment.score)
        return a->alignment.score > b->alignment.score ? -1 : 1;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return strcmp(a->entry->name, b->entry->name);
}

static void sort(rdz_candidates *candidates)
{
    qsort(candidates->list, candidates->count, sizeof *candidates->list, likeliest_first);
}

static size_t greater(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void keep(rdz_candidates *candidates, size_t count)
{
    if (candidates->count > count)
        candidates->count = count;
}

typedef struct {
    const ridgez_print *probe;
    rdz_descriptor descriptor; /* of the probe */
    double max_angle;
    size_t wanted;
    rdz_task *task;
    rdz_candidates *candidates;
    rdz_search_effort effort; /* of the stage that is running */
} gallery_search;

static ridgez_status align_candidate(void *context, size_t index)
{
    const gallery_search *search = context;
    rdz_candidate *candidate = &search->candidates->list[index];
    ridgez_alignment found;
    ridgez_status status = rdz_align_within(search->probe, candidate->entry->print,
                                            search->max_angle, search->effort, &found);
    /* The second pass of a small probe does not repeat the first, so it may find less. */
    if (search->effort != RDZ_SEARCH_BY_RIDGES || found.score > candidate->alignment.score)
        candidate->alignment = found;
    return status;
}

static ridgez_status align_all(gallery_search *search, rdz_search_effort effort)
{
    search->effort = effort;
    const char *stage = effort == RDZ_SEARCH_QUICK ? "shortlisting" : "aligning";
    ridgez_status status =
        rdz_task_run(search->task, stage, search->candidates->count, align_candidate, search);
    if (!status)
        sort(search->candidates);
    return status;
}

static double best_score(const gallery_search *search)
{
    const rdz_candidates *candidates = search->candidates;
    return candidates->count ? candidates->list[0].alignment.score : 0;
}

static ridgez_status search_small_pairs(gallery_search *search)
{
    ridgez_status status = align_all(search, RDZ_SEARCH_BY_DETAIL);
    if (status || best_score(search) >= SURE_SMALL_SCORE)
        return status;
    keep(search->candidates, greater(search->wanted, IN_DOUBT));
    return align_all(search, RDZ_SEARCH_BY_RIDGES);
}

static ridgez_status search_whole_pairs(gallery_search *search)
{
    rdz_candidates *candidates = search->candidates;
    sort(candidates);
    size_t shortlist = greater(SHORTLIST, candidates->count / SHORTLIST_SHARE);
    if (search->probe->minutiae.count >= MINUTIAE_TO_SHORTLIST)
        keep(candidates, greater(search->wanted, shortlist));
    size_t in_doubt = greater(search->wanted, IN_DOUBT);
    if (candidates->count > in_doubt) {
        ridgez_status status = align_all(search, RDZ_SEARCH_QUICK);
        if (status)
            return status;
        keep(candidates, best_score(search) >= SURE_SCORE ? search->wanted : in_doubt);
    }
    return align_all(search, RDZ_SEARCH_THOROUGH);
}

/* Appends the prints that make a small pair with the probe, or the others. */
static void list_pairs(const ridgez_gallery *gallery, const gallery_search *search, bool small)
{
    rdz_candidates *candidates = search->candidates;
    for (size_t i = 0; i < gallery->count; i++) {
        const rdz_gallery_entry *entry = &gallery->entries[i];
        bool is_small = rdz_print_is_small(search->probe) || rdz_print_is_small(entry->print);
        if (is_small == small)
            candidates->list[candidates->count++] = (rdz_candidate){
                .entry = entry,
                .distance = rdz_descriptor_distance(&search->descriptor, &entry->descriptor)};
    }
}

ridgez_status rdz_gallery_search(const ridgez_gallery *gallery, const ridgez_print *probe,
                                 double max_angle, size_t wanted, rdz_task *task,
                                 rdz_candidates *candidates)
{
    *candidates = (rdz_candidates){.list = calloc(gallery->count + 1, sizeof *candidates->list)};
    if (!candidates->list)
        return RIDGEZ_ERROR_MEMORY;
    gallery_search search = {.probe = probe,
                             .max_angle = max_angle,
                             .wanted = wanted,
                             .task = task,
                             .candidates = candidates};
    rdz_print_describe(probe, &search.descriptor);
    list_pairs(gallery, &search, false);
    ridgez_status status = search_whole_pairs(&search);
    if (status)
        return status;

    /* The small pairs follow what is left of the others in the list. */
    rdz_candidates small_pairs = {.list = candidates->list + candidates->count};
    search.candidates = &small_pairs;
    list_pairs(gallery, &search, true);
    status = search_small_pairs(&search);
    candidates->count += small_pairs.count;
    sort(candidates);
    keep(candidates, wanted);
    return status;
}
