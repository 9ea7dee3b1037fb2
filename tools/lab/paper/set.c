/* Lists and aligns the pairs of a set. */
#include "tools/lab/paper/set.h"

#include "lib/base/bitmap.h"
#include "lib/sys/array.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"

#include <stdlib.h>

/* These keep the number of pairs in proportion to the number of prints. */
enum {
    NEAR_IMPRESSIONS = 8,    /* mates are fewer impressions apart than this, or one is the first */
    NEAR_FINGERS = 5,        /* strangers are fewer fingers apart than this */
    STRANGER_IMPRESSIONS = 3 /* of each test finger, those that are paired with strangers */
};

ridgez_status cut_square(const ridgez_bitmap *whole, square part, ridgez_bitmap *pixels)
{
    /* Before the first row or column these wrap around, and so fall outside too. */
    return rdz_bitmap_cut(pixels, whole, (uint32_t)part.left, (uint32_t)part.top,
                          (uint32_t)part.side);
}

/* X comes before Y in the set, so X is no test print unless Y is one. */
static bool is_wanted_pair(const paper_print *x, const paper_print *y)
{
    if (x->finger == y->finger)
        return x->impression == 0 || y->impression - x->impression < NEAR_IMPRESSIONS;
    if (y->role != ROLE_TEST)
        return x->impression == y->impression && x->impression < NEAR_IMPRESSIONS;
    return x->role == ROLE_TEST && x->impression < STRANGER_IMPRESSIONS &&
           y->impression < STRANGER_IMPRESSIONS;
}

bool paper_set_pair(paper_set *set)
{
    const paper_print *prints = set->prints;
    for (size_t x = 0; x < set->count; x++)
        for (size_t y = x + 1; y < set->count; y++) {
            if (prints[y].finger >= prints[x].finger + NEAR_FINGERS)
                break;
            if (!is_wanted_pair(prints + x, prints + y))
                continue;
            bool mates = prints[x].finger == prints[y].finger;
            const paper_pair pair = {.x = x,
                                     .y = y,
                                     .kind = mates ? PAIRS_WHOLE : PAIRS_STRANGERS,
                                     .aligned = mates,
                                     .pose = {{1, 0, 0, 0, 1, 0}}};
            if (!ARRAY_APPEND(set->pairs, set->pair_count, set->pair_capacity, pair))
                return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
        }
    return true;
}

void paper_set_keep(paper_set *set, int kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->pair_count; i++)
        if (set->pairs[i].kind == kind)
            set->pairs[kept++] = set->pairs[i];
    set->pair_count = kept;
}

/* The centroid, in X, of the pair's overlap. X's centre counts as one more point, in case there is
 * no overlap. */
static rdz_point middle_of_overlap(const paper_set *set, const paper_pair *pair,
                                   const rdz_affine *to_y)
{
    const uint32_t stride = 4;
    const ridgez_bitmap *x_area = &set->prints[pair->x].area;
    const ridgez_bitmap *y_area = &set->prints[pair->y].area;
    double sum_x = x_area->width / 2.0;
    double sum_y = x_area->height / 2.0;
    double count = 1;
    for (uint32_t row = 0; row < x_area->height; row += stride)
        for (uint32_t column = 0; column < x_area->width; column += stride) {
            rdz_point at = {(float)column, (float)row};
            rdz_point there = rdz_affine_apply(to_y, at);
            if (ink_near(x_area, at) && square_holds(pair->x_part, at) && ink_near(y_area, there) &&
                square_holds(pair->y_part, there)) {
                sum_x += column;
                sum_y += row;
                count++;
            }
        }
    return (rdz_point){(float)(sum_x / count), (float)(sum_y / count)};
}

/* Turns a pose between the pair's parts into one between the whole prints. The paper's alignment
 * does not stretch, so the scales that were found are dropped, around the middle of the overlap. */
static rdz_affine make_rigid(const paper_set *set, const paper_pair *pair, ridgez_pose pose)
{
    rdz_point y_corner = {(float)pair->y_part.left, (float)pair->y_part.top};
    rdz_point its_place = {(float)(pose.shift_x + pair->x_part.left),
                           (float)(pose.shift_y + pair->x_part.top)};
    rdz_pose_pin(&pose, y_corner, its_place);
    rdz_affine to_y = rdz_affine_invert(rdz_pose_affine(&pose));
    rdz_point middle = middle_of_overlap(set, pair, &to_y);
    pose.scale_x = set->prints[pair->x].ppi / set->prints[pair->y].ppi;
    pose.scale_y = pose.scale_x;
    rdz_pose_pin(&pose, rdz_affine_apply(&to_y, middle), middle);
    return rdz_pose_affine(&pose);
}

typedef struct {
    const paper_set *set;
    ridgez_print **whole; /* each print, analysed once for all its pairs */
} aligner;

static bool analyse_whole(void *context, size_t index, void *result)
{
    (void)result;
    const aligner *self = context;
    const ridgez_image page = {.bitmap = self->set->prints[index].bitmap};
    return check_status(NULL, ridgez_print_create(&page, self->whole + index));
}

static ridgez_status analyse_part(const paper_print *print, square part, ridgez_print **analysed)
{
    ridgez_image page = {0};
    ridgez_status status = cut_square(&print->bitmap, part, &page.bitmap);
    if (!status)
        status = ridgez_print_create(&page, analysed);
    ridgez_image_free(&page);
    return status;
}

static bool align(void *context, size_t index, void *result)
{
    const aligner *self = context;
    const paper_print *prints = self->set->prints;
    paper_pair *pair = self->set->pairs + index;
    ridgez_alignment *found = result;
    ridgez_print *x = NULL, *y = NULL;
    ridgez_status status = RIDGEZ_OK;
    bool cropped = pair->kind == PAIRS_CROPPED;
    if (cropped) {
        status = analyse_part(prints + pair->x, pair->x_part, &x);
        if (!status)
            status = analyse_part(prints + pair->y, pair->y_part, &y);
    }
    if (!status && cropped)
        status = ridgez_align(x, y, NULL, found);
    else if (!status)
        status = ridgez_align(self->whole[pair->x], self->whole[pair->y], NULL, found);
    if (!status) {
        pair->score = found->score;
        pair->aligned = found->aligned && !found->negated; /* the paper's channel inverts nothing */
        pair->pose = make_rigid(self->set, pair, found->pose);
    }
    ridgez_print_free(x);
    ridgez_print_free(y);
    return check_status(NULL, status);
}

bool paper_set_align(paper_set *set, int threads)
{
    aligner self = {set, (ridgez_print **)calloc(set->count, sizeof(ridgez_print *))};
    if (!self.whole)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    const job_list analysing = {.count = set->count,
                                .threads = threads,
                                .label = "analysing",
                                .context = &self,
                                .work = analyse_whole};
    const job_list aligning = {.count = set->pair_count,
                               .threads = threads,
                               .label = "aligning",
                               .context = &self,
                               .result_size = sizeof(ridgez_alignment),
                               .work = align};
    bool good = jobs_run(&analysing) && jobs_run(&aligning);
    for (size_t i = 0; i < set->count; i++)
        ridgez_print_free(self.whole[i]);
    free((void *)self.whole);
    return good;
}

void paper_set_free(paper_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        ridgez_bitmap_free(&set->prints[i].bitmap);
        ridgez_bitmap_free(&set->prints[i].area);
    }
    free(set->prints);
    free(set->pairs);
    *set = (paper_set){0};
}
