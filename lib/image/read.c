/* Reads the images of a file, either all or nothing, or as a list that shows which ones failed. */
#include "lib/image/formats.h"
#include "lib/image/gaps.h"
#include "lib/image/partial.h"

#include <errno.h>
#include <stdlib.h>

/* The images of a file, in order, are its pages with its gaps between them. */
typedef struct {
    ridgez_image pages;
    size_t page_count;
    rdz_gaps gaps;
    rdz_remark remark;
} reading;

static void free_reading(reading *self)
{
    ridgez_image_free(&self->pages);
    rdz_gaps_free(&self->gaps);
}

static const rdz_gap *first_failure(const rdz_gaps *gaps)
{
    for (size_t i = 0; i < gaps->count; i++)
        if (gaps->items[i].status != RIDGEZ_ERROR_NOT_FOUND)
            return &gaps->items[i];
    return NULL;
}

static ridgez_status read_pages(const uint8_t *data, size_t size, rdz_sink *sink)
{
    if (!ridgez_format_detect(data, size))
        return rdz_fail(sink->remark, RIDGEZ_ERROR_FORMAT, "%s", rdz_describe_foreign(data, size));
    ridgez_status status = rdz_read_joined(data, size, sink);
    if (!status && !sink->last && !first_failure(sink->remark->gaps))
        return rdz_fail(sink->remark, RIDGEZ_ERROR_NOT_FOUND,
                        sink->skip_lossy ? "the file has no image that is stored without loss"
                                         : "the record has no fingerprint or palm image");
    return status;
}

/* Pixels can begin like any signature, so the file is raw unless it reads as something else. */
static ridgez_status read_raw_or_pages(const uint8_t *data, size_t size, uint32_t width,
                                       uint32_t height, rdz_sink *sink)
{
    bool fits = size == (uint64_t)width * height;
    if (!fits && !ridgez_format_detect(data, size))
        return rdz_fail(sink->remark, RIDGEZ_ERROR_FORMAT,
                        "has %zu bytes, and raw pixels of %ux%u take %llu", size, width, height,
                        (unsigned long long)width * height);
    rdz_sink fresh = *sink;
    ridgez_status status = read_pages(data, size, sink);
    if (!fits || (!status && sink->last) || status == RIDGEZ_ERROR_MEMORY ||
        status == RIDGEZ_ERROR_CANCELLED || status == RIDGEZ_ERROR_NOT_BILEVEL)
        return status;
    rdz_sink_free(sink);
    ridgez_image_free(sink->image);
    rdz_gaps_free(sink->remark->gaps);
    *sink = fresh;
    sink->remark->text[0] = 0;
    sink->page.format = RIDGEZ_FORMAT_RAW;
    return rdz_sink_page(sink, &(rdz_layout){width, height, 8, 1, .maxval = 255}, data);
}

/* Fails only for what concerns the whole file. The caller frees the reading in either case. */
static ridgez_status read_images(const uint8_t *data, size_t size,
                                 const ridgez_read_options *options, bool partly, reading *self)
{
    ridgez_read_options asked = options ? *options : (ridgez_read_options){0};
    *self = (reading){.remark = {.monitor = asked.monitor, .gaps = &self->gaps}};
    rdz_sink sink = {.max_pixels = asked.max_pixels ? asked.max_pixels : RIDGEZ_DEFAULT_MAX_PIXELS,
                     .bilevel_only = asked.bilevel_only,
                     .no_colour = asked.no_colour,
                     .skip_colour = asked.no_colour && partly,
                     .skip_lossy = asked.skip_lossy,
                     .remark = &self->remark,
                     .image = &self->pages};
    errno = 0;
    ridgez_status status =
        asked.raw_width && asked.raw_height
            ? read_raw_or_pages(data, size, asked.raw_width, asked.raw_height, &sink)
            : read_pages(data, size, &sink);
    rdz_sink_free(&sink);
    if (status)
        return rdz_explain(status, &self->remark);
    for (const ridgez_image *page = &self->pages; sink.last && page; page = page->next)
        self->page_count++;
    return RIDGEZ_OK;
}

/* Counts the pages that come before a gap. Starts zeroed, and takes the gaps in their order. */
typedef struct {
    const ridgez_image *last;
    size_t count;
} page_counter;

static size_t number_of(const reading *self, const rdz_gap *gap, page_counter *pages)
{
    for (; pages->last != gap->after; pages->count++)
        pages->last = pages->last ? pages->last->next : &self->pages;
    return pages->count + (size_t)(gap - self->gaps.items) + 1;
}

/* Names the image by its number, unless it is the only one. */
static ridgez_status report_failure(const reading *self, const rdz_gap *gap)
{
    const ridgez_monitor *monitor = self->remark.monitor;
    if (self->page_count + self->gaps.count == 1)
        return rdz_report(monitor, gap->status, "%s", gap->cause);
    return rdz_report(monitor, gap->status, "image %zu: %s",
                      number_of(self, gap, &(page_counter){0}), gap->cause);
}

static void warn_of_failures(const reading *self, const ridgez_monitor *listener, const char *fate)
{
    page_counter pages = {0};
    for (size_t i = 0; i < self->gaps.count; i++) {
        const rdz_gap *gap = &self->gaps.items[i];
        if (gap->status != RIDGEZ_ERROR_NOT_FOUND)
            rdz_report(listener, RIDGEZ_OK, "image %zu %s: %s", number_of(self, gap, &pages), fate,
                       gap->cause);
    }
}

/* Without a fate for the images that fail, the first of them fails the call. */
static ridgez_status read_as_pages(const uint8_t *data, size_t size,
                                   const ridgez_read_options *options,
                                   const ridgez_monitor *listener, const char *fate,
                                   ridgez_image *image)
{
    reading found;
    ridgez_status status = read_images(data, size, options, fate != NULL, &found);
    const rdz_gap *failure = first_failure(&found.gaps);
    if (!status && failure && (!fate || !found.page_count))
        status = report_failure(&found, failure);
    if (!status && failure)
        warn_of_failures(&found, listener, fate);
    if (!status) {
        *image = found.pages;
        found.pages = (ridgez_image){0};
    }
    free_reading(&found);
    return status;
}

ridgez_status ridgez_image_read(const uint8_t *data, size_t size,
                                const ridgez_read_options *options, ridgez_image *image)
{
    if (image)
        *image = (ridgez_image){0};
    if (!data || !image)
        return RIDGEZ_ERROR_ARGUMENT;
    return read_as_pages(data, size, options, NULL, NULL, image);
}

ridgez_status rdz_image_read_partly(const uint8_t *data, size_t size,
                                    const ridgez_read_options *options,
                                    const ridgez_monitor *listener, const char *fate,
                                    ridgez_image *image)
{
    *image = (ridgez_image){0};
    return read_as_pages(data, size, options, listener, fate, image);
}

/* Moves the pages and the causes into a list that has room for them. */
static void fill_list(reading *from, ridgez_image_list *list)
{
    ridgez_image *before = NULL, *page = from->page_count ? &from->pages : NULL;
    size_t gaps_taken = 0;
    for (size_t i = 0; i < list->count; i++) {
        ridgez_listed_image *listed = &list->images[i];
        if (gaps_taken < from->gaps.count && from->gaps.items[gaps_taken].after == before) {
            rdz_gap *gap = &from->gaps.items[gaps_taken++];
            listed->status = gap->status;
            listed->cause = gap->cause;
            gap->cause = NULL;
        } else if (page) {
            listed->page = *page;
            listed->page.next = NULL;
            *page = (ridgez_image){.next = page->next};
            before = page;
            page = page->next;
        }
    }
}

ridgez_status ridgez_image_read_list(const uint8_t *data, size_t size,
                                     const ridgez_read_options *options, ridgez_image_list *list)
{
    if (list)
        *list = (ridgez_image_list){0};
    if (!data || !list)
        return RIDGEZ_ERROR_ARGUMENT;
    reading found;
    ridgez_status status = read_images(data, size, options, false, &found);
    size_t count = status ? 0 : found.page_count + found.gaps.count;
    list->images = count ? calloc(count, sizeof *list->images) : NULL;
    if (list->images) {
        list->count = count;
        fill_list(&found, list);
    } else if (!status) {
        status = RIDGEZ_ERROR_MEMORY;
    }
    free_reading(&found);
    return status;
}

void ridgez_image_list_free(ridgez_image_list *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++) {
        ridgez_image_free(&list->images[i].page);
        free(list->images[i].cause);
    }
    free(list->images);
    *list = (ridgez_image_list){0};
}
