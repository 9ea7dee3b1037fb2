/* Splits a data set by finger, and loads it. */
#include "tools/lab/study/data_set.h"

#include "codec/bilevel/model/training_prints.h"
#include "lib/base/bitmap.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static int method_of(const study_options *options, int index)
{
    return (options->images.method + index) % BINARIZERS;
}

const char *binarizer_name(const study_options *options, int index)
{
    static const char *const names[BINARIZERS] = {"local", "ridge", "otsu"};
    return names[method_of(options, index)];
}

/* The first half of the fingers trains, and the last fifth of that half validates. */
static finger_role role_of(size_t finger, size_t fingers)
{
    size_t half = fingers / 2;
    if (finger >= half)
        return ROLE_TEST;
    return half > 1 && finger >= half - (half + 4) / 5 ? ROLE_VALIDATION : ROLE_TRAINING;
}

/* A preview keeps the first fingers of each half, and their first impressions. */
static void split(data_set *set, bool full)
{
    const collection *files = &set->files;
    paper_set *chosen = set->prints;
    size_t half = files->finger_count / 2;
    bool all = full || half < PREVIEW_FINGERS;
    size_t fingers = all ? files->finger_count : 2 * PREVIEW_FINGERS;
    for (size_t finger = 0; finger < fingers; finger++) {
        size_t skipped = all || finger < PREVIEW_FINGERS ? 0 : half - PREVIEW_FINGERS;
        const finger_entry *listed = files->fingers + skipped + finger;
        finger_role role = role_of(finger, fingers);
        set->fingers[role]++;
        for (size_t i = 0; i < listed->count && (full || i < PREVIEW_IMPRESSIONS); i++)
            chosen->prints[chosen->count++] = (paper_print){
                .finger = finger, .impression = i, .entry = listed->first + i, .role = role};
    }
}

typedef struct {
    data_set *set;
    const study_options *options;
    ridgez_resolution tag; /* the last one judged, so that a set's wrong tag warns once */
    print_scale scale;
} loader;

typedef struct {
    bool grey, seen;
    ridgez_resolution resolution;
} loaded;

/* A print that shows no finger stays in the set as a blank one, which has room for no crop. */
static bool binarize(const char *path, const ridgez_image *page, const image_settings *settings,
                     ridgez_bitmap *print)
{
    ridgez_binarize_options how = binarize_options(settings, NULL);
    ridgez_image made;
    ridgez_status status = ridgez_binarize(page, &how, &made);
    if (status == RIDGEZ_ERROR_NO_FINGER) {
        warning(path, "shows no finger, and is not measured");
        return check_status(path,
                            rdz_bitmap_create(print, page->raster.width, page->raster.height));
    }
    *print = made.bitmap;
    made.bitmap.bits = NULL;
    ridgez_image_free(&made);
    return check_status(path, status);
}

static bool load_one(void *context, size_t index, void *result)
{
    const loader *self = context;
    data_set *set = self->set;
    paper_print *print = set->prints[0].prints + index;
    const print_entry *listed = set->files.entries + print->entry;
    image_settings settings = collection_settings(listed, &self->options->images);
    settings.binarize = false;
    settings.greys = true;
    ridgez_image page;
    if (!load_print(listed->path, &settings, &page))
        return false;
    *(loaded *)result =
        (loaded){page.kind != RIDGEZ_KIND_BILEVEL, ridgez_seen_in_training(&page), page.resolution};
    uint32_t file_checksum = rdz_training_checksum(&page);
    for (int i = 0; i < BINARIZERS; i++)
        set->prints[i].prints[index].file_checksum = file_checksum;
    bool good = binarize(listed->path, &page, &settings, &print->bitmap) &&
                check_status(listed->path, ridgez_finger_area(&print->bitmap, &print->area));
    for (int i = 1; good && set->in_depth && i < BINARIZERS; i++) {
        paper_print *other = set->prints[i].prints + index;
        settings.method = method_of(self->options, i);
        good = binarize(listed->path, &page, &settings, &other->bitmap) &&
               check_status(listed->path, rdz_bitmap_copy(&other->area, &print->area));
    }
    ridgez_image_free(&page);
    return good;
}

static bool take_one(void *context, size_t index, void *result)
{
    loader *self = context;
    data_set *set = self->set;
    const loaded *found = result;
    paper_print *print = set->prints[0].prints + index;
    const print_entry *listed = set->files.entries + print->entry;
    if (!index || memcmp(&self->tag, &found->resolution, sizeof self->tag) != 0)
        self->scale = scale_of(listed->path, &(ridgez_image){.resolution = found->resolution},
                               &self->options->images);
    self->tag = found->resolution;
    print_scale scale = self->scale;
    if (listed->ppi)
        scale = (print_scale){listed->ppi, listed->ppi, SCALE_FROM_TAG};
    print->ppi = sqrt(scale.x_ppi * scale.y_ppi);
    set->scale.x_ppi += (scale.x_ppi - set->scale.x_ppi) / (double)(index + 1);
    set->scale.y_ppi += (scale.y_ppi - set->scale.y_ppi) / (double)(index + 1);
    set->scale.source = scale.source > set->scale.source ? scale.source : set->scale.source;
    set->grey |= found->grey;
    set->built_in_knows[print->role] |= found->seen;
    const double marks[] = {print->file_checksum, rdz_bitmap_checksum(&print->bitmap),
                            (double)print->finger, print->role, print->ppi};
    set->checksum = (uint32_t)crc32_z(set->checksum, (const Bytef *)marks, sizeof marks);
    for (size_t i = 0; print->role == ROLE_TEST && set->prints[0].prints[i].role != ROLE_TEST; i++)
        if (set->prints[0].prints[i].file_checksum == print->file_checksum &&
            ridgez_bitmap_count_ink(&print->area))
            return fail(listed->path,
                        "is the same picture as %s, so training and test would "
                        "share a finger",
                        set->files.entries[set->prints[0].prints[i].entry].path);
    return true;
}

bool data_set_load(data_set *set, const study_options *options)
{
    loader self = {.set = set, .options = options};
    bool good = true;
    for (int i = 0; i < BINARIZERS; i++) {
        set->prints[i].prints = calloc(set->files.count, sizeof(paper_print));
        good = good && set->prints[i].prints;
    }
    if (good)
        split(set, options->full);
    for (int i = 0; good && i < BINARIZERS; i++) {
        set->prints[i].count = set->prints[0].count;
        memmove(set->prints[i].prints, set->prints[0].prints,
                set->files.count * sizeof(paper_print));
    }
    const uint64_t marks[] = {options->seed, options->full, (uint64_t)options->identity,
                              (uint64_t)options->images.method};
    set->checksum = (uint32_t)crc32_z(0, (const Bytef *)marks, sizeof marks);
    good = good ? jobs_run(&(job_list){set->prints[0].count, options->threads, "reading", &self,
                                       sizeof(loaded), load_one, take_one})
                : fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    return good;
}

void data_set_free(data_set *set)
{
    for (int i = 0; i < BINARIZERS; i++)
        paper_set_free(set->prints + i);
    for (int i = 0; i < CROP_LISTS; i++)
        free(set->lists[i].crops);
    collection_free(&set->files);
    free(set->name);
    *set = (data_set){0};
}
