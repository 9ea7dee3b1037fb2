/* Splits a data set by finger, and loads it. */
#include "tools/study/data_set.h"

#include "lib/base/bitmap.h"
#include "lib/ridgez_image.h"
#include "lib/ridgez_print.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bool starts_finger(const collection *files, size_t index)
{
    return !index || !prints_are_mates(files->entries + index, files->entries + index - 1);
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
    collection *files = &set->files;
    paper_print *prints = set->prints[0].prints;
    for (size_t i = 0, finger = 0; i < files->count; i++) {
        bool first = starts_finger(files, i);
        finger += first;
        prints[i] = (paper_print){.finger = finger - 1,
                                  .impression = first ? 0 : prints[i - 1].impression + 1};
        set->listed_fingers = finger;
    }
    set->listed_prints = files->count;
    size_t half = set->listed_fingers / 2, kept = 0;
    size_t skipped = !full && half > PREVIEW_FINGERS ? half - PREVIEW_FINGERS : 0;
    size_t fingers = full || half < PREVIEW_FINGERS ? set->listed_fingers : 2 * PREVIEW_FINGERS;
    for (size_t i = 0; i < files->count; i++) {
        paper_print print = prints[i];
        bool passed_over = print.finger < half && print.finger >= half - skipped;
        print.finger -= print.finger >= half ? skipped : 0;
        if (passed_over || print.finger >= fingers ||
            (!full && print.impression >= PREVIEW_IMPRESSIONS)) {
            print_entry_free(files->entries + i);
            continue;
        }
        print.role = role_of(print.finger, fingers);
        set->fingers[print.role] += print.impression == 0;
        files->entries[kept] = files->entries[i];
        prints[kept++] = print;
    }
    files->count = kept;
}

typedef struct {
    data_set *set;
    const study_options *options;
    uint32_t *identities;  /* checksums of the pixels as the files hold them */
    ridgez_resolution tag; /* the last one judged, so that a set's wrong tag warns once */
    print_scale scale;
} loader;

typedef struct {
    bool grey;
    uint32_t identity;
    ridgez_resolution resolution;
} loaded;

static bool note_grey(const input_file *file, const image_settings *settings, loaded *found)
{
    ridgez_read_options options = read_options(settings, NULL);
    ridgez_image page;
    if (!check_status(file->name,
                      ridgez_image_read(file->bytes.data, file->bytes.size, &options, &page)))
        return false;
    found->grey = page.kind != RIDGEZ_KIND_BILEVEL;
    found->identity = 0;
    size_t count = (size_t)page.raster.width * page.raster.height;
    for (size_t i = 0; i < count * (page.kind == RIDGEZ_KIND_COLOUR ? 4 : 1); i++)
        found->identity = found->identity * 0x01000193U + page.raster.samples[i];
    ridgez_image_free(&page);
    return true;
}

static bool binarize(const input_file *file, const image_settings *settings, paper_print *print,
                     loaded *found)
{
    ridgez_image image;
    if (!parse_image(file, settings, &image))
        return false;
    bool good = !image.next || fail(file->name, "has several pages, and a print has one");
    print->bitmap = image.bitmap;
    found->resolution = image.resolution;
    image.bitmap.bits = NULL;
    ridgez_image_free(&image);
    return good;
}

static bool load_one(void *context, size_t index, void *result)
{
    const loader *self = context;
    const print_entry *listed = self->set->files.entries + index;
    loaded *found = result;
    image_settings settings = self->options->images;
    ridgez_ratio ppi = {(uint32_t)lround(100 * listed->ppi), 100};
    if (ppi.numerator)
        settings.ppi = (ridgez_resolution){RIDGEZ_UNIT_INCH, ppi, ppi};
    settings.binarize = true;
    input_file file;
    if (!read_image_file(listed->path, &settings, &file))
        return false;
    paper_print *print = self->set->prints[0].prints + index;
    bool good = binarize(&file, &settings, print, found) &&
                check_status(file.name, ridgez_finger_area(&print->bitmap, &print->area)) &&
                note_grey(&file, &settings, found);
    if (good && !found->grey)
        found->identity = rdz_bitmap_checksum(&print->bitmap);
    int binarizers = self->set->in_depth ? BINARIZERS : 1;
    for (settings.method = 1; good && settings.method < binarizers; settings.method++) {
        paper_print *other = self->set->prints[settings.method].prints + index;
        good = binarize(&file, &settings, other, found) &&
               check_status(file.name, rdz_bitmap_copy(&other->area, &print->area));
    }
    input_free(&file);
    return good;
}

static bool take_one(void *context, size_t index, void *result)
{
    loader *self = context;
    data_set *set = self->set;
    const loaded *found = result;
    const print_entry *listed = set->files.entries + index;
    paper_print *print = set->prints[0].prints + index;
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
    set->built_in_knows[print->role] |= built_in_trained_on(found->identity);
    self->identities[index] = found->identity;
    const double marks[] = {found->identity, rdz_bitmap_checksum(&print->bitmap),
                            (double)print->finger, print->role, print->ppi};
    set->checksum = (uint32_t)crc32_z(set->checksum, (const Bytef *)marks, sizeof marks);
    for (size_t i = 0; print->role == ROLE_TEST && set->prints[0].prints[i].role != ROLE_TEST; i++)
        if (self->identities[i] == found->identity && ridgez_bitmap_count_ink(&print->area))
            return fail(listed->path,
                        "is the same picture as %s, so training and test would "
                        "share a finger",
                        set->files.entries[i].path);
    return true;
}

bool data_set_load(data_set *set, const study_options *options)
{
    loader self = {set, options, .identities = calloc(set->files.count, sizeof *self.identities)};
    bool good = self.identities;
    for (int i = 0; i < BINARIZERS; i++) {
        set->prints[i].prints = calloc(set->files.count, sizeof(paper_print));
        good = good && set->prints[i].prints;
    }
    if (good)
        split(set, options->full);
    for (int i = 0; good && i < BINARIZERS; i++) {
        set->prints[i].count = set->files.count;
        memmove(set->prints[i].prints, set->prints[0].prints,
                set->files.count * sizeof(paper_print));
    }
    const uint64_t marks[] = {options->seed, options->full, (uint64_t)options->identity};
    set->checksum = (uint32_t)crc32_z(0, (const Bytef *)marks, sizeof marks);
    good = good ? jobs_run(&(job_list){set->files.count, options->threads, "reading", &self,
                                       sizeof(loaded), load_one, take_one})
                : fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    free(self.identities);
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
