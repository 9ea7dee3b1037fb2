/* Lists and aligns the pairs of a set. */
#include "tools/paper/set.h"

#include "lib/base/bitmap.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"

#include <stdlib.h>

/* These keep the number of pairs in proportion to the number of prints. */
enum {
    NEAR_IMPRESSIONS = 8,
    NEAR_FINGERS = 5,
    STRANGER_IMPRESSIONS = 3
};

bool ink_near(const ridgez_bitmap *bitmap, rdz_point at)
{
    float x = at.x + 0.5F, y = at.y + 0.5F;
    return x >= 0 && y >= 0 && x < (float)bitmap->width && y < (float)bitmap->height &&
           ridgez_bitmap_get(bitmap, (uint32_t)x, (uint32_t)y);
}

static bool wanted(const paper_print *x, const paper_print *y)
{
    if (x->finger == y->finger)
        return x->impression == 0 || y->impression - x->impression < NEAR_IMPRESSIONS;
    if (y->role != ROLE_TEST)
        return x->impression == y->impression && x->impression < NEAR_IMPRESSIONS;
    return x->role == ROLE_TEST && x->impression < STRANGER_IMPRESSIONS &&
           y->impression < STRANGER_IMPRESSIONS;
}

/* Counts them, and lists them unless `pairs` is NULL. */
static size_t list_pairs(const paper_set *set, paper_pair *pairs)
{
    const paper_print *prints = set->prints;
    size_t count = 0;
    for (size_t x = 0; x < set->count; x++)
        for (size_t y = x + 1; y < set->count && prints[y].finger < prints[x].finger + NEAR_FINGERS;
             y++) {
            if (!wanted(prints + x, prints + y))
                continue;
            bool mates = prints[x].finger == prints[y].finger;
            if (pairs)
                pairs[count] = (paper_pair){x, y, 0, mates, mates, {{1, 0, 0, 0, 1, 0}}};
            count++;
        }
    return count;
}

/* Drops the scales of a pose, and keeps the middle of the overlap in its place. */
static rdz_affine make_rigid(const paper_print *x, const paper_print *y, ridgez_pose pose)
{
    const uint32_t stride = 4;
    rdz_affine to_y = rdz_affine_invert(rdz_pose_affine(&pose));
    double sum_x = x->area.width / 2.0, sum_y = x->area.height / 2.0, count = 1;
    for (uint32_t row = 0; row < x->area.height; row += stride)
        for (uint32_t column = 0; column < x->area.width; column += stride) {
            rdz_point at = {(float)column, (float)row};
            if (ink_near(&x->area, at) && ink_near(&y->area, rdz_affine_apply(&to_y, at))) {
                sum_x += column;
                sum_y += row;
                count++;
            }
        }
    rdz_point middle = {(float)(sum_x / count), (float)(sum_y / count)};
    pose.scale_x = pose.scale_y = x->ppi / y->ppi;
    rdz_pose_pin(&pose, rdz_affine_apply(&to_y, middle), middle);
    return rdz_pose_affine(&pose);
}

typedef struct {
    const paper_set *set;
    ridgez_print **analysed;
} aligner;

static bool analyse(void *context, size_t index, void *result)
{
    (void)result;
    const aligner *self = context;
    return check_status(
        NULL, ridgez_print_create(&(ridgez_image){.bitmap = self->set->prints[index].bitmap},
                                  self->analysed + index));
}

static bool align(void *context, size_t index, void *result)
{
    const aligner *self = context;
    paper_pair *pair = self->set->pairs + index;
    ridgez_alignment *found = result;
    if (!check_status(NULL,
                      ridgez_align(self->analysed[pair->x], self->analysed[pair->y], NULL, found)))
        return false;
    pair->score = found->score;
    pair->aligned = found->aligned;
    pair->pose = make_rigid(self->set->prints + pair->x, self->set->prints + pair->y, found->pose);
    return true;
}

bool paper_set_align(paper_set *set, bool identity, int threads)
{
    set->pairs = calloc(list_pairs(set, NULL) + 1, sizeof *set->pairs);
    aligner self = {set, (ridgez_print **)calloc(set->count, sizeof(ridgez_print *))};
    bool good = (set->pairs && self.analysed) || fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    if (good)
        set->pair_count = list_pairs(set, set->pairs);
    if (good && !identity)
        good = jobs_run(&(job_list){set->count, threads, "analysing", &self, 0, analyse, NULL}) &&
               jobs_run(&(job_list){set->pair_count, threads, "aligning", &self,
                                    sizeof(ridgez_alignment), align, NULL});
    for (size_t i = 0; self.analysed && i < set->count; i++)
        ridgez_print_free(self.analysed[i]);
    free((void *)self.analysed);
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
