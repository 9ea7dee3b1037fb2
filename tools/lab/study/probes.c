/* Runs the experiment on identification (see probes.h). */
#include "tools/lab/study/probes.h"

#include "lib/align/align.h"
#include "lib/base/bytes.h"
#include "lib/base/integer.h"
#include "lib/base/random.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/lab/study/folder.h"

#include <stdlib.h>
#include <string.h>

#define MATE_NAME "mate"

enum {
    FULL_PROBES = 64, /* of each side and set; a small set gets several from each impression */
    PREVIEW_MATES = 1 /* impressions of each finger that a preview cuts probes from */
};

size_t probe_sides(const study_options *options, const int **sides)
{
    static const int usual[] = {32, 40, PAPER_SIDE, 64, 80, 120, 160};
    *sides = options->crop ? &options->crop : usual;
    return options->crop ? 1 : RDZ_COUNT(usual);
}

/* The work on one finger. */
typedef struct {
    const study_options *options;
    const paper_print *first; /* the finger's impression in the gallery */
    ridgez_print *first_analysed;
    ridgez_gallery *gallery;
    size_t repeats; /* probes of each side from each impression */
    rdz_random seeds;
    rdz_writer outcomes;
} finger_work;

static ridgez_image page_of(const paper_print *print)
{
    return (ridgez_image){.bitmap = print->bitmap};
}

/* The strangers are the fingers that follow, and after the last finger those from the start. */
static ridgez_status fill_gallery(finger_work *work, const paper_set *prints)
{
    size_t start = (size_t)(work->first - prints->prints);
    ridgez_status status = ridgez_gallery_create(&work->gallery);
    for (size_t i = 0; i < prints->count && !status; i++) {
        const paper_print *print = &prints->prints[(start + i) % prints->count];
        if (print->impression != 0 || ridgez_gallery_count(work->gallery) == PROBE_GALLERY)
            continue;
        const ridgez_image page = page_of(print);
        status = ridgez_gallery_add(work->gallery, i == 0 ? MATE_NAME : "stranger", &page);
    }
    return status;
}

static probe_outcome outcome_of(int side, const ridgez_identification *found)
{
    probe_outcome outcome = {.side = side};
    for (const ridgez_match *match = found->matches; match < found->matches + found->count;
         match++) {
        if (strcmp(match->name, MATE_NAME) == 0) {
            outcome.bits = match->bits;
            outcome.is_first = match == found->matches;
            outcome.accepted = match->accepted;
        } else {
            outcome.stranger_bits[outcome.strangers++] = match->bits;
            outcome.strangers_accepted += match->accepted;
        }
    }
    return outcome;
}

/* An overlap with no room for the square gives no probe. A probe that shows too few ridges to be
 * searched for stays in, as one that saves no bits and is not found. */
static ridgez_status try_probe(finger_work *work, const ridgez_image *page,
                               const ridgez_bitmap *overlap, int side)
{
    ridgez_image probe;
    uint32_t seed = (uint32_t)rdz_random_next(&work->seeds);
    ridgez_status status = ridgez_crop(page, overlap, (uint32_t)side, seed, &probe, NULL);
    if (status)
        return status == RIDGEZ_ERROR_NO_FINGER ? RIDGEZ_OK : status;
    const ridgez_options coding = {.level = work->options->level};
    const ridgez_identify_options how = {
        .top = PROBE_GALLERY, .coding = coding.level == RIDGEZ_LEVEL_FAST ? NULL : &coding};
    ridgez_identification found;
    status = ridgez_identify(work->gallery, &probe, &how, &found);
    const probe_outcome outcome = outcome_of(side, &found);
    rdz_put_bytes(&work->outcomes, &outcome, sizeof outcome);
    ridgez_identification_free(&found);
    ridgez_image_free(&probe);
    return status;
}

/* Leaves the overlap empty if the whole prints do not align. */
static ridgez_status find_overlap(const finger_work *work, const paper_print *print,
                                  ridgez_bitmap *overlap)
{
    const ridgez_image page = page_of(print);
    ridgez_print *analysed = NULL;
    ridgez_alignment alignment = {.aligned = true};
    rdz_warp warp;
    ridgez_status status = ridgez_print_create(&page, &analysed);
    if (!status && work->options->identity)
        status = ridgez_alignment_from_matrix((const double[]){1, 0, 0, 0, 1, 0}, &alignment);
    else if (!status)
        status = ridgez_align(analysed, work->first_analysed, NULL, &alignment);
    if (!status && alignment.aligned)
        status = rdz_alignment_warp(analysed, work->first_analysed, &alignment, &warp);
    if (!status && alignment.aligned)
        status = rdz_warp_overlap(&warp, &print->area, &work->first->area, overlap);
    ridgez_print_free(analysed);
    return status;
}

static ridgez_status try_impression(finger_work *work, const paper_print *print)
{
    const ridgez_image page = page_of(print);
    const int *sides;
    size_t side_count = probe_sides(work->options, &sides);
    ridgez_bitmap overlap = {0};
    ridgez_status status = find_overlap(work, print, &overlap);
    for (size_t i = 0; overlap.bits && i < side_count * work->repeats && !status; i++)
        status = try_probe(work, &page, &overlap, sides[i % side_count]);
    ridgez_bitmap_free(&overlap);
    return status;
}

static ridgez_status try_finger(const data_set *set, size_t finger, const study_options *options,
                                ridgez_buffer *outcomes)
{
    const paper_set *prints = set->prints;
    const paper_print *end = prints->prints + prints->count;
    finger_work work = {.options = options, .first = prints->prints, .seeds = {options->seed}};
    while (work.first->finger != finger)
        work.first++;
    size_t mates = 0;
    while (work.first + mates + 1 < end && work.first[mates + 1].finger == finger)
        mates++;
    if (!options->full && mates > PREVIEW_MATES)
        mates = PREVIEW_MATES;
    size_t sources = mates * set->fingers[ROLE_TEST];
    work.repeats = options->full && sources ? (FULL_PROBES + sources - 1) / sources : 1;

    const ridgez_image first = page_of(work.first);
    ridgez_status status = ridgez_print_create(&first, &work.first_analysed);
    if (!status)
        status = fill_gallery(&work, prints);
    for (size_t i = 1; i <= mates && !status; i++)
        status = try_impression(&work, work.first + i);
    ridgez_gallery_free(work.gallery);
    ridgez_print_free(work.first_analysed);
    ridgez_status written = rdz_writer_finish(&work.outcomes, outcomes);
    return status ? status : written;
}

typedef struct {
    const data_set *sets;
    const study_options *options;
    probe_results *results;
} experiment;

static bool run_finger(void *context, size_t index, void *result)
{
    (void)result;
    const experiment *self = context;
    const study_options *options = self->options;
    finger_probes *own = &self->results->fingers[index];
    const data_set *set = &self->sets[own->set];
    const cache_key key = {
        options->folder,
        "probes",
        {set->checksum, (uint32_t)own->finger, options->level, (uint32_t)options->crop}};
    ridgez_buffer part;
    bool good = cache_load(&key, &part) ||
                (check_status(set->name, try_finger(set, own->finger, options, &part)) &&
                 cache_save(&key, part.data, part.size));
    own->outcomes = (probe_outcome *)part.data;
    own->count = good ? part.size / sizeof *own->outcomes : 0;
    return good;
}

bool probes_run(const data_set *sets, int set_count, const study_options *options,
                probe_results *results)
{
    size_t count = 0;
    for (int set = 0; set < set_count; set++)
        count += sets[set].fingers[ROLE_TEST];
    *results = (probe_results){.fingers = calloc(count + 1, sizeof *results->fingers)};
    if (!results->fingers)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (int set = 0; set < set_count; set++) {
        const size_t *fingers = sets[set].fingers;
        size_t first_test = fingers[ROLE_TRAINING] + fingers[ROLE_VALIDATION];
        for (size_t i = 0; i < fingers[ROLE_TEST]; i++)
            results->fingers[results->count++] =
                (finger_probes){.set = set, .finger = first_test + i};
    }
    experiment self = {sets, options, results};
    return jobs_run(&(job_list){.count = count,
                                .threads = options->threads,
                                .label = "identifying",
                                .context = &self,
                                .work = run_finger});
}

void probes_free(probe_results *results)
{
    for (size_t i = 0; i < results->count; i++)
        free(results->fingers[i].outcomes);
    free(results->fingers);
    *results = (probe_results){0};
}
