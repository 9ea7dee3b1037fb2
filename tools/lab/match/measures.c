/* What ridgez-lab match can measure on a gallery. */
#include "tools/lab/match/match.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/lab/match/known_pose.h"

#include <math.h>
#include <stdlib.h>

static void add_count(figures *found, const char *key, const char *label, size_t count)
{
    found->at[found->count++] = (figure){key, label, true, (double)count};
}

static void add_share(figures *found, const char *key, const char *label, double share)
{
    found->at[found->count++] = (figure){key, label, false, 100 * share};
}

static void add_curve(figures *found, const error_curve *curve)
{
    /* The false matches of the table of He et al. */
    static const figure points[] = {
        {"correct_at_10.3", "correct matches at 10.3% false", false, 10.3},
        {"correct_at_8.8", "correct matches at 8.8% false", false, 8.8},
        {"correct_at_7.1", "correct matches at 7.1% false", false, 7.1},
        {"correct_at_5.7", "correct matches at 5.7% false", false, 5.7},
        {"correct_at_2.4", "correct matches at 2.4% false", false, 2.4},
        {"correct_at_1", "correct matches at 1% false", false, 1},
        {"correct_at_0", "correct matches at 0% false", false, 0},
    };
    curve_point aligned = curve_at_threshold(curve, RIDGEZ_ALIGNED_SCORE);
    add_count(found, "mates", "pairs of one finger", curve->mate_count);
    add_count(found, "strangers", "pairs of two fingers", curve->stranger_count);
    add_share(found, "equal_error_rate", "equal error rate", curve_equal_error_rate(curve));
    add_share(found, "mates_aligned", "pairs of one finger aligned", aligned.correct_matches);
    add_share(found, "strangers_aligned", "pairs of two fingers aligned", aligned.false_matches);
    for (const figure *point = points; point < points + RDZ_COUNT(points); point++)
        add_share(found, point->key, point->label,
                  curve_at_false_matches(curve, point->value / 100).correct_matches);
}

bool measure_errors(const gallery *x, const gallery *y, figures *found)
{
    error_curve curve;
    bool done = trials_run(x, y, TRIALS_ALL, &curve);
    if (done)
        add_curve(found, &curve);
    trials_free(&curve);
    return done;
}

bool measure_pairs(const gallery *x, const gallery *y, figures *found)
{
    error_curve curve;
    bool done = trials_run(x, y, TRIALS_FIRST_WITH_MATES, &curve);
    if (done) {
        add_count(found, "mates", "pairs of one finger", curve.mate_count);
        add_share(found, "mates_aligned", "pairs of one finger aligned",
                  curve_at_threshold(&curve, RIDGEZ_ALIGNED_SCORE).correct_matches);
    }
    trials_free(&curve);
    return done;
}

static const struct {
    const char *key, *label;
    double degrees, scale_x, scale_y;
    bool negated;
} known_poses[] = {
    {"unequal_scales", "recovered: 8 degrees, scales 1.47 and 1.17", 8, 1.47, 1.17, false},
    {"turned", "recovered: -70 degrees", -70, 1, 1, false},
    {"scaled", "recovered: scale 0.85", 0, 0.85, 0.85, false},
    {"negated", "recovered: 155 degrees, negated", 155, 1, 1, true},
};

enum {
    POSES = RDZ_COUNT(known_poses),
    RECOVERED_WITHIN = 3, /* pixels */
    SHORTLIST = 8
};

/* Counts the prints for which each of a few things holds. */
typedef struct {
    const gallery *set;
    rdz_descriptor *descriptors;
    size_t counts[POSES];
} census;

static bool count_print(void *context, size_t index, void *result)
{
    (void)index;
    for (size_t i = 0; i < POSES; i++)
        ((census *)context)->counts[i] += ((const bool *)result)[i];
    return true;
}

static bool take_census(census *counted, const char *label, job_step *work)
{
    return jobs_run(&(job_list){.count = counted->set->count,
                                .threads = counted->set->threads,
                                .label = label,
                                .context = counted,
                                .result_size = POSES * sizeof(bool),
                                .work = work,
                                .finish = count_print});
}

static ridgez_status recover(const gallery_print *x, ridgez_pose pose, bool negated,
                             bool *recovered)
{
    ridgez_bitmap drawn;
    ridgez_print *y = NULL;
    ridgez_alignment alignment = {0};
    double error = INFINITY;
    ridgez_status status = known_pose_draw(&x->entry->image.bitmap, &pose, &drawn);
    if (!status && negated)
        rdz_bitmap_invert(&drawn);
    if (!status)
        status = ridgez_print_create(&(ridgez_image){.bitmap = drawn}, &y);
    if (!status)
        status = ridgez_align(x->print, y, NULL, &alignment);
    if (!status)
        status = known_pose_error(&drawn, &pose, alignment.matrix, &error);
    *recovered = alignment.aligned && alignment.negated == negated && error <= RECOVERED_WITHIN;
    detail(x->entry->path, "scale %.2f: off by %.2f pixels", pose.scale_x, error);
    ridgez_print_free(y);
    ridgez_bitmap_free(&drawn);
    return status;
}

static bool recover_poses(void *context, size_t index, void *result)
{
    const gallery_print *x = &((census *)context)->set->prints[index];
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < POSES && !status; i++) {
        ridgez_pose pose = {known_poses[i].degrees * M_PI / 180, known_poses[i].scale_x,
                            known_poses[i].scale_y, 0, 0};
        status = recover(x, pose, known_poses[i].negated, (bool *)result + i);
    }
    return check_status(x->entry->path, status);
}

bool measure_poses(const gallery *x, const gallery *y, figures *found)
{
    (void)y;
    census counted = {.set = x};
    add_count(found, "prints", "prints", x->count);
    bool done = take_census(&counted, "aligning", recover_poses);
    for (size_t i = 0; i < POSES; i++)
        add_share(found, known_poses[i].key, known_poses[i].label,
                  (double)counted.counts[i] / (double)x->count);
    return done;
}

static bool rank_nearest_mate(void *context, size_t index, void *result)
{
    const census *counted = context;
    const gallery *set = counted->set;
    const rdz_descriptor *descriptors = counted->descriptors;
    uint32_t nearest = UINT32_MAX;
    for (size_t i = 0; i < set->count; i++) {
        if (i == index || !prints_are_mates(set->prints[i].entry, set->prints[index].entry))
            continue;
        uint32_t distance = rdz_descriptor_distance(&descriptors[index], &descriptors[i]);
        nearest = distance < nearest ? distance : nearest;
    }
    size_t ahead = 0;
    for (size_t i = 0; i < set->count; i++)
        ahead += rdz_descriptor_distance(&descriptors[index], &descriptors[i]) <= nearest &&
                 !prints_are_mates(set->prints[i].entry, set->prints[index].entry);
    bool *holds = result;
    holds[0] = nearest < UINT32_MAX && ahead == 0;
    holds[1] = nearest < UINT32_MAX && ahead < SHORTLIST;
    return true;
}

bool measure_shortlist(const gallery *x, const gallery *y, figures *found)
{
    (void)y;
    census counted = {.set = x, .descriptors = calloc(x->count, sizeof(rdz_descriptor))};
    if (!counted.descriptors)
        return fail_status(x->folder, RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; i < x->count; i++)
        rdz_print_describe(x->prints[i].print, &counted.descriptors[i]);
    bool done = take_census(&counted, "ranking", rank_nearest_mate);
    add_count(found, "prints", "prints", x->count);
    add_share(found, "mate_nearest", "nearest print is of the same finger",
              (double)counted.counts[0] / (double)x->count);
    add_share(found, "mate_in_8", "one of the nearest 8 is",
              (double)counted.counts[1] / (double)x->count);
    free(counted.descriptors);
    return done;
}
