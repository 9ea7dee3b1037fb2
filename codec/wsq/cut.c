/* Finds the WSQ images of a file, recompresses and proves each, and cuts out those that pay.
 *
 * An image is found by its signature, and confirmed by parsing it. So one search serves a lone WSQ,
 * joined ones and every kind of record, even one whose own lengths are wrong. Only the encoder does
 * this, and none of it is part of the format. */
#include "codec/wsq/image.h"
#include "codec/wsq/list.h"
#include "lib/base/monitor.h"
#include "lib/image/formats.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_FALSE_STARTS = 100, /* each may cost a pass over the rest of the file */
    MAX_ENTRY_FIELDS = 16,  /* the bytes that the list takes for an image, beside its code */

    /* Deflate gains about 1% on a print's WSQ, so it is tried only where it can win: if the code
     * saves less than one part in so many, or if the comments are long. */
    LEAST_SAVING_PARTS = 16,
    LONG_COMMENTS = 1024
};

typedef struct {
    const uint8_t *file;
    size_t size;
    const wsq_model *model;
    const ridgez_monitor *monitor;
    uint64_t max_pixels;
    bool has_warned_of_limit;
    unsigned false_starts;

    /* What has been cut out so far. */
    rdz_cuts *cuts;
    rdz_writer entries;
    rdz_wsq_totals totals;
    uint64_t code_bytes;
} cutter;

/* An image that has been found. */
typedef struct {
    rdz_cut place;
    const uint8_t *bytes;
    uint64_t pixels;
    bool has_long_comments;
} candidate;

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

static bool has_long_comments(const rdz_wsq_file *parsed)
{
    size_t bytes = 0;
    for (size_t i = 0; i < parsed->segments.count; i++)
        if (parsed->segments.items[i].marker == RDZ_WSQ_COMMENT)
            bytes += parsed->segments.items[i].size;
    return bytes > LONG_COMMENTS;
}

static rdz_wsq_totals totals_with(const cutter *self, const candidate *image)
{
    return (rdz_wsq_totals){self->totals.images + 1, self->totals.pixels + image->pixels,
                            self->totals.bytes + image->place.size};
}

/* Whether a decoder would accept the list, if the image were added with a code of this size. */
static bool would_be_in_proportion(const cutter *self, const candidate *image, size_t code_size)
{
    const rdz_wsq_totals totals = totals_with(self, image);
    return rdz_wsq_is_in_proportion(&totals, self->code_bytes + code_size);
}

static rdz_cut latest_cut(const cutter *self)
{
    return self->cuts->count ? self->cuts->items[self->cuts->count - 1] : (rdz_cut){0};
}

static bool repeats_latest(const cutter *self, const candidate *image)
{
    const rdz_cut latest = latest_cut(self);
    return latest.size == image->place.size &&
           memcmp(self->file + latest.offset, image->bytes, latest.size) == 0;
}

static ridgez_status cut_out(cutter *self, const candidate *image, const ridgez_buffer *code)
{
    const rdz_cut latest = latest_cut(self);
    const size_t gap = image->place.offset - (latest.offset + latest.size);
    rdz_wsq_put_entry(&self->entries,
                      &(wsq_list_entry){gap, image->place.size, code->data, code->size});
    self->totals = totals_with(self, image);
    self->code_bytes += code->size;
    return self->entries.failed ? RIDGEZ_ERROR_MEMORY : rdz_cuts_add(self->cuts, image->place);
}

static ridgez_status judge_saving(const candidate *image, size_t code_size, bool *pays)
{
    const size_t size = image->place.size;
    const size_t cost = code_size + MAX_ENTRY_FIELDS;
    *pays = cost < size;
    const bool deflate_may_win =
        cost > size - size / LEAST_SAVING_PARTS || image->has_long_comments;
    if (!*pays || !deflate_may_win)
        return RIDGEZ_OK;
    ridgez_buffer deflated;
    ridgez_status status = rdz_deflate(image->bytes, size, &deflated);
    *pays = cost < deflated.size;
    ridgez_buffer_free(&deflated);
    return status;
}

/* RIDGEZ_ERROR_DAMAGED unless the code gives exactly the image. */
static ridgez_status prove(const cutter *self, const candidate *image, const ridgez_buffer *code)
{
    ridgez_buffer rebuilt = {malloc(image->place.size), image->place.size};
    if (!rebuilt.data)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status =
        rdz_wsq_decode_image(code->data, code->size, self->model, self->monitor, &rebuilt);
    if (!status && memcmp(rebuilt.data, image->bytes, rebuilt.size) != 0)
        status = RIDGEZ_ERROR_DAMAGED;
    ridgez_buffer_free(&rebuilt);
    return status;
}

/* Frees the parsed file before the proof, which needs as much memory again. */
static ridgez_status recompress(cutter *self, const candidate *image, rdz_wsq_file *parsed)
{
    ridgez_buffer code;
    ridgez_status status = rdz_wsq_encode_image(parsed, self->model, self->monitor, &code);
    rdz_wsq_file_free(parsed);
    bool pays = false;
    if (!status && would_be_in_proportion(self, image, code.size))
        status = judge_saving(image, code.size, &pays);
    if (!status && pays)
        status = prove(self, image, &code);
    if (!status && pays)
        status = cut_out(self, image, &code);
    ridgez_buffer_free(&code);
    /* An image that no code describes is no damage to the caller's file. It stays in the rest. */
    return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_OK : status;
}

static ridgez_status warn_of_limit(cutter *self)
{
    if (self->has_warned_of_limit)
        return RIDGEZ_OK;
    self->has_warned_of_limit = true;
    return rdz_report(self->monitor, RIDGEZ_OK,
                      "a WSQ image is kept as bytes, since it goes over the limit on pixels");
}

static ridgez_status take_image(cutter *self, size_t offset, rdz_wsq_file *parsed)
{
    const candidate image = {.place = {offset, parsed->size},
                             .bytes = self->file + offset,
                             .pixels = wsq_pixels(&parsed->frame),
                             .has_long_comments = has_long_comments(parsed)};
    if (image.pixels > self->max_pixels - self->totals.pixels || image.pixels > WSQ_MAX_PIXELS)
        return warn_of_limit(self);
    if (repeats_latest(self, &image) && would_be_in_proportion(self, &image, 0))
        return cut_out(self, &image, &(ridgez_buffer){0});
    /* A code that pays is smaller than the image, so this spares the memory for a hopeless one. */
    if (!would_be_in_proportion(self, &image, image.place.size))
        return RIDGEZ_OK;
    return recompress(self, &image, parsed);
}

/* Amid other data a signature may be chance, unless a frame header follows it. */
static ridgez_status note_false_start(cutter *self, size_t offset, const rdz_wsq_file *parsed)
{
    self->false_starts++;
    if (offset > 0 && !parsed->has_frame)
        return RIDGEZ_OK;
    return rdz_report(self->monitor, RIDGEZ_OK,
                      "a WSQ image is kept as bytes, since it looks damaged: %s", parsed->fault);
}

static ridgez_status cut_images(cutter *self)
{
    ridgez_status status = RIDGEZ_OK;
    size_t at = find_signature(self, 0);
    while (at < self->size && self->false_starts < MAX_FALSE_STARTS && !status) {
        rdz_wsq_file parsed;
        status = rdz_wsq_parse(self->file + at, self->size - at, &parsed);
        const size_t end = at + (status ? RDZ_WSQ_MARKER_SIZE : parsed.size);
        if (status == RIDGEZ_ERROR_DAMAGED)
            status = note_false_start(self, at, &parsed);
        else if (!status)
            status = take_image(self, at, &parsed);
        rdz_wsq_file_free(&parsed);
        at = find_signature(self, end);
    }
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
                   .model = rdz_wsq_model_at_level(options->level),
                   .monitor = options->monitor,
                   .max_pixels = max_pixels,
                   .cuts = cuts};
    ridgez_status status = cut_images(&self);
    if (!status && cuts->count)
        status = rdz_wsq_make_list(&self.entries, self.totals.images, self.model, size, list);
    rdz_writer_free(&self.entries);
    return status;
}
