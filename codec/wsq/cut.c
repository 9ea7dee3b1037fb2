/* Finds the WSQ images of a file, has each recompressed, and cuts out those that pay.
 *
 * An image is found by its signature, and confirmed by parsing it. So one search serves a lone WSQ,
 * joined ones and every kind of record, even one whose own lengths are wrong.
 *
 * Whether an image is cut out depends on those before it, since they share the limits. So the
 * images are taken in ROUNDS. Those of a round that are likely to need a code get it side by side,
 * and then all are decided in order. Only the encoder does this, and none of it is part of the
 * format. */
#include "codec/stream/payload/jobs.h"
#include "codec/wsq/candidate.h"
#include "codec/wsq/list.h"
#include "lib/base/monitor.h"
#include "lib/image/formats.h"
#include "lib/sys/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FALSE_STARTS = 100, /* each may cost a pass over the rest of the file */
    /* These bound the memory for the parsed images of a round. */
    ROUND_IMAGES = 128,
    ROUND_BYTES = 8 << 20
};

/* What some images come to in a list. */
typedef struct {
    rdz_wsq_totals totals;
    uint64_t code_bytes;
    rdz_cut latest; /* the place of the last of them */
} tally;

typedef struct {
    const uint8_t *file;
    size_t size;
    const ridgez_options *options;
    const wsq_model *model;
    uint64_t max_pixels;
    bool has_warned_of_limit;
    unsigned false_starts;
    size_t next; /* the offset of the next signature, or the file's size */

    /* What has been cut out so far. */
    rdz_cuts *cuts;
    rdz_writer entries;
    tally so_far;
} cutter;

typedef struct {
    wsq_candidate *images; /* in the file's order */
    size_t count, capacity;
} image_round;

/* ---- Finding the images. */

/* The offset of the next signature, or the file's size. */
static size_t find_signature(const cutter *self, size_t from)
{
    /* The search is for the second byte, since the first is common: it is white in raw pixels. */
    while (self->size - from >= RDZ_WSQ_MARKER_SIZE) {
        const uint8_t *code =
            memchr(self->file + from + 1, RDZ_WSQ_START_OF_IMAGE, self->size - from - 1);
        if (!code)
            break;
        const size_t start = (size_t)(code - self->file) - 1;
        const uint8_t *data = self->file + start;
        if (*data == 0xff && ridgez_format_detect(data, self->size - start) == RIDGEZ_FORMAT_WSQ)
            return start;
        from = start + 1;
    }
    return self->size;
}

/* Amid other data a signature may be chance, unless a frame header follows it. */
static ridgez_status note_false_start(cutter *self, size_t offset, const rdz_wsq_file *parsed)
{
    self->false_starts++;
    if (offset > 0 && !parsed->has_frame)
        return RIDGEZ_OK;
    return rdz_report(self->options->monitor, RIDGEZ_OK,
                      "a WSQ image is kept as bytes, since it looks damaged: %s", parsed->fault);
}

static bool has_more(const cutter *self)
{
    return self->next < self->size && self->false_starts < MAX_FALSE_STARTS;
}

/* Adds the image at the next signature to the round, if it parses, and moves on. */
static ridgez_status find_image(cutter *self, image_round *round)
{
    const size_t offset = self->next;
    wsq_candidate image = {.bytes = self->file + offset};
    ridgez_status status = rdz_wsq_parse(image.bytes, self->size - offset, &image.parsed);
    if (!status) {
        image.place = (rdz_cut){offset, image.parsed.size};
        image.pixels = wsq_pixels(&image.parsed.frame);
        self->next = find_signature(self, offset + image.place.size);
        if (ARRAY_APPEND(round->images, round->count, round->capacity, image))
            return RIDGEZ_OK;
        status = RIDGEZ_ERROR_MEMORY;
    } else if (status == RIDGEZ_ERROR_DAMAGED) {
        self->next = find_signature(self, offset + RDZ_WSQ_MARKER_SIZE);
        status = note_false_start(self, offset, &image.parsed);
    }
    rdz_wsq_candidate_free(&image);
    return status;
}

static ridgez_status fill_round(cutter *self, image_round *round)
{
    const size_t start = self->next;
    ridgez_status status = RIDGEZ_OK;
    while (!status && has_more(self) && round->count < ROUND_IMAGES &&
           self->next - start < ROUND_BYTES)
        status = find_image(self, round);
    return status;
}

/* ---- Deciding on an image. */

typedef enum {
    IMAGE_OVER_LIMIT,
    IMAGE_REPEATS, /* the one before it, and so needs no code */
    IMAGE_HOPELESS,
    IMAGE_NEEDS_CODE
} verdict;

static tally tally_with(const tally *before, const wsq_candidate *image, size_t code_size)
{
    const rdz_wsq_totals *totals = &before->totals;
    return (tally){.totals = {totals->images + 1, totals->pixels + image->pixels,
                              totals->bytes + image->place.size},
                   .code_bytes = before->code_bytes + code_size,
                   .latest = image->place};
}

/* Whether a decoder would accept the list, if the image were added with a code of this size. */
static bool would_be_in_proportion(const tally *before, const wsq_candidate *image,
                                   size_t code_size)
{
    const tally after = tally_with(before, image, code_size);
    return rdz_wsq_is_in_proportion(&after.totals, after.code_bytes);
}

static verdict judge(const cutter *self, const tally *before, const wsq_candidate *image)
{
    if (image->pixels > self->max_pixels - before->totals.pixels || image->pixels > WSQ_MAX_PIXELS)
        return IMAGE_OVER_LIMIT;
    const rdz_cut latest = before->latest;
    const bool is_repeat = latest.size == image->place.size &&
                           memcmp(self->file + latest.offset, image->bytes, latest.size) == 0;
    if (is_repeat && would_be_in_proportion(before, image, 0))
        return IMAGE_REPEATS;
    /* A code that pays is smaller than the image, so this spares the memory for a hopeless one. */
    if (!would_be_in_proportion(before, image, image->place.size))
        return IMAGE_HOPELESS;
    return IMAGE_NEEDS_CODE;
}

static ridgez_status cut_out(cutter *self, const wsq_candidate *image, const ridgez_buffer *code)
{
    const rdz_cut latest = self->so_far.latest;
    const size_t gap = image->place.offset - (latest.offset + latest.size);
    rdz_wsq_put_entry(&self->entries,
                      &(wsq_list_entry){gap, image->place.size, code->data, code->size});
    self->so_far = tally_with(&self->so_far, image, code->size);
    return self->entries.failed ? RIDGEZ_ERROR_MEMORY : rdz_cuts_add(self->cuts, image->place);
}

static ridgez_status warn_of_limit(cutter *self)
{
    if (self->has_warned_of_limit)
        return RIDGEZ_OK;
    self->has_warned_of_limit = true;
    return rdz_report(self->options->monitor, RIDGEZ_OK,
                      "a WSQ image is kept as bytes, since it goes over the limit on pixels");
}

static ridgez_status take_image(cutter *self, wsq_candidate *image)
{
    const verdict outcome = judge(self, &self->so_far, image);
    if (outcome == IMAGE_OVER_LIMIT)
        return warn_of_limit(self);
    if (outcome == IMAGE_REPEATS)
        return cut_out(self, image, &(ridgez_buffer){0});
    if (outcome == IMAGE_HOPELESS)
        return RIDGEZ_OK;
    ridgez_status status = rdz_wsq_recompress(image, self->model, self->options->monitor);
    const size_t code_size = image->code.size;
    if (status || !code_size || !would_be_in_proportion(&self->so_far, image, code_size))
        return status;
    return cut_out(self, image, &image->code);
}

/* ---- The rounds. */

typedef struct {
    const wsq_model *model;
    wsq_candidate *images[ROUND_IMAGES];
} job_list;

static ridgez_status recompress_image(void *context, size_t index, const ridgez_options *options)
{
    const job_list *jobs = context;
    return rdz_wsq_recompress(jobs->images[index], jobs->model, options->monitor);
}

/* The largest image comes first, so that the threads end together. */
static int by_falling_size(const void *first, const void *second)
{
    const size_t a = (*(wsq_candidate *const *)first)->place.size;
    const size_t b = (*(wsq_candidate *const *)second)->place.size;
    return (a < b) - (a > b);
}

/* Recompresses the images that will need a code if all before them are cut out. Each such code is
 * taken to be as large as its image. take_image makes any code that this guess leaves out. */
static ridgez_status recompress_ahead(const cutter *self, const image_round *round)
{
    job_list jobs = {.model = self->model};
    size_t count = 0;
    tally guess = self->so_far;
    for (size_t i = 0; i < round->count; i++) {
        wsq_candidate *image = &round->images[i];
        const verdict outcome = judge(self, &guess, image);
        if (outcome == IMAGE_REPEATS)
            guess = tally_with(&guess, image, 0);
        if (outcome == IMAGE_NEEDS_CODE) {
            guess = tally_with(&guess, image, image->place.size);
            jobs.images[count++] = image;
        }
    }
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    qsort(jobs.images, count, sizeof *jobs.images, by_falling_size);
    return rdz_run_coding_jobs(self->options, "coding", count, recompress_image, &jobs);
}

static ridgez_status cut_round(cutter *self)
{
    image_round round = {0};
    ridgez_status status = fill_round(self, &round);
    if (!status)
        status = recompress_ahead(self, &round);
    for (size_t i = 0; i < round.count; i++) {
        if (!status)
            status = take_image(self, &round.images[i]);
        rdz_wsq_candidate_free(&round.images[i]);
    }
    free(round.images);
    return status;
}

ridgez_status rdz_wsq_cut(const uint8_t *file, size_t size, const ridgez_options *options,
                          uint64_t max_pixels, ridgez_buffer *list, rdz_cuts *cuts)
{
    *list = (ridgez_buffer){0};
    *cuts = (rdz_cuts){0};
    const ridgez_format format = ridgez_format_detect(file, size);
    if (format != RIDGEZ_FORMAT_WSQ && !rdz_format_is_record(format))
        return RIDGEZ_OK;
    if (!ridgez_level_name(options->level))
        return RIDGEZ_ERROR_ARGUMENT;
    cutter self = {.file = file,
                   .size = size,
                   .options = options,
                   .model = rdz_wsq_model_at_level(options->level),
                   .max_pixels = max_pixels,
                   .cuts = cuts};
    self.next = find_signature(&self, 0);
    ridgez_status status = RIDGEZ_OK;
    while (!status && has_more(&self))
        status = cut_round(&self);
    if (!status && cuts->count)
        status =
            rdz_wsq_make_list(&self.entries, self.so_far.totals.images, self.model, size, list);
    rdz_writer_free(&self.entries);
    return status;
}
