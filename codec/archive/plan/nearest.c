/* Sorting and comparing descriptors, round after round. nearest.h has the algorithm. */
#include "codec/archive/plan/nearest.h"

#include "lib/base/random.h"

#include <stdlib.h>

enum {
    ROUNDS = 256,
    REACH = 16, /* in a round, a print is compared with so many on each side */
    COMPARISONS = ROUNDS * 2 * REACH,

    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    KEY_BITS = 3 * DIGIT_BITS, /* enough to tell a million prints apart */

    PRINTS_PER_JOB = 256,
    CACHE_LINE = 64
};

typedef struct {
    const rdz_descriptor *descriptor;
    uint32_t print;
    uint32_t key;
} place;

/* The search among the prints of one kind. A job writes only to what belongs to its own prints, so
 * the jobs need no lock. */
typedef struct {
    rdz_shortlist *shortlists;
    place *order;
    place *spare; /* room for sorting */
    size_t count;
    size_t reach;
    uint32_t key_bits[KEY_BITS]; /* the bits of a descriptor that make its next key */
} searching;

/* ---- Comparing. */

/* Inserts a neighbour, unless it is listed already or the list is full of nearer ones. */
static void keep_if_near(rdz_shortlist *list, rdz_neighbour found)
{
    const bool is_full = list->count == RDZ_NEAREST;
    if (is_full && found.distance >= list->at[RDZ_NEAREST - 1].distance)
        return;
    for (unsigned i = 0; i < list->count; i++)
        if (list->at[i].print == found.print)
            return;
    if (!is_full)
        list->count++;
    unsigned i = list->count - 1;
    for (; i > 0 && found.distance < list->at[i - 1].distance; i--)
        list->at[i] = list->at[i - 1];
    list->at[i] = found;
}

static void compare_with_those_beside(const searching *search, size_t at)
{
    const place *own = &search->order[at];
    rdz_shortlist *list = &search->shortlists[own->print];
    const size_t first = at > search->reach ? at - search->reach : 0;
    for (size_t i = first; i <= at + search->reach && i < search->count; i++) {
        if (i == at)
            continue;
        const place *other = &search->order[i];
        uint32_t distance = rdz_descriptor_distance(own->descriptor, other->descriptor);
        keep_if_near(list, (rdz_neighbour){distance, other->print});
    }
}

static uint32_t next_key(const searching *search, const rdz_descriptor *descriptor)
{
    uint32_t key = 0;
    for (unsigned i = 0; i < KEY_BITS; i++)
        key = key << 1 | rdz_descriptor_bit(descriptor, search->key_bits[i]);
    return key;
}

/* A large collection does not fit the CPU's caches, and each round visits it in a random order. So
 * a print's data is requested a little before it comes within reach. GCC would drop a call
 * that only prefetches, unless it is inlined. */
__attribute__((always_inline)) static inline void prefetch_beyond_reach(const searching *search,
                                                                        size_t at)
{
    const size_t ahead = at + 2 * search->reach;
    if (ahead >= search->count)
        return;
    const place *coming = &search->order[ahead];
    const char *bytes = (const char *)coming->descriptor;
    for (size_t offset = 0; offset <= sizeof(rdz_descriptor); offset += CACHE_LINE)
        __builtin_prefetch(bytes + offset);
    const rdz_shortlist *list = &search->shortlists[coming->print];
    __builtin_prefetch(&list->count);
    __builtin_prefetch(&list->at[RDZ_NEAREST - 1]);
}

/* It also makes the keys for the next round, while the descriptors are in the cache. */
static ridgez_status compare_some(void *context, size_t job)
{
    const searching *search = context;
    const size_t first = job * PRINTS_PER_JOB;
    for (size_t at = first; at < first + PRINTS_PER_JOB && at < search->count; at++) {
        prefetch_beyond_reach(search, at);
        compare_with_those_beside(search, at);
        search->order[at].key = next_key(search, search->order[at].descriptor);
    }
    return RIDGEZ_OK;
}

/* ---- Sorting. */

/* One pass of a radix sort. It is stable, so the order is the same everywhere. */
static void sort_by_digit(searching *search, unsigned shift)
{
    size_t starts[DIGITS + 1] = {0};
    place *from = search->order;
    place *to = search->spare;
    for (size_t i = 0; i < search->count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (unsigned digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < search->count; i++) {
        size_t *next = &starts[(from[i].key >> shift) % DIGITS];
        to[*next] = from[i];
        ++*next;
    }
    search->order = to;
    search->spare = from;
}

/* ---- The rounds. */

/* The first round takes the prints in the order of their arrival, where mates are often close. */
static ridgez_status run_rounds(rdz_task *task, searching *search)
{
    const bool compares_all = search->count <= COMPARISONS;
    const unsigned rounds = compares_all ? 1 : ROUNDS;
    const size_t jobs = (search->count + PRINTS_PER_JOB - 1) / PRINTS_PER_JOB;
    search->reach = compares_all ? search->count : REACH;
    rdz_random random = {0};
    ridgez_status status = rdz_task_stage(task, "shortlisting", rounds);
    for (unsigned round = 0; round < rounds && !status; round++) {
        for (unsigned i = 0; i < KEY_BITS; i++)
            search->key_bits[i] = rdz_random_below(&random, RDZ_DESCRIPTOR_BITS);
        status = rdz_task_run(task, NULL, jobs, compare_some, search);
        for (unsigned shift = 0; shift < KEY_BITS; shift += DIGIT_BITS)
            sort_by_digit(search, shift);
        if (!status)
            status = rdz_task_advance(task, 1);
    }
    return status;
}

static ridgez_status search_kind(rdz_task *task, const rdz_members *prints, ridgez_kind kind,
                                 searching *search)
{
    search->count = 0;
    for (size_t i = 0; i < prints->count; i++) {
        const rdz_analysis *analysis = prints->at[i]->analysis;
        if (analysis->kind == kind && analysis->seeks_mates)
            search->order[search->count++] = (place){&analysis->descriptor, (uint32_t)i, 0};
    }
    return search->count ? run_rounds(task, search) : RIDGEZ_OK;
}

ridgez_status rdz_find_nearest(rdz_task *task, const rdz_members *prints, rdz_shortlist *shortlists)
{
    place *places = calloc(prints->count, 2 * sizeof *places);
    if (!places)
        return RIDGEZ_ERROR_MEMORY;
    searching search = {.shortlists = shortlists, .order = places, .spare = places + prints->count};
    ridgez_status status = search_kind(task, prints, RIDGEZ_KIND_BILEVEL, &search);
    if (!status)
        status = search_kind(task, prints, RIDGEZ_KIND_GREY, &search);
    free(places);
    return status;
}
