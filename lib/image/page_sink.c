/* Keeps the pages and the gaps of a file, and checks the limits on pixels and text. */
#include "lib/image/page_sink.h"

#include "lib/sys/array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TEXT_OF_FILE = 16 * RIDGEZ_MAX_TEXT
};

ridgez_status rdz_sink_check_size(const rdz_sink *sink, uint64_t width, uint64_t height)
{
    if (!width || !height)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_DAMAGED, "damaged: the image has no pixels");
    if (width > RIDGEZ_MAX_SIDE || height > RIDGEZ_MAX_SIDE)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_LIMIT,
                        "%" PRIu64 "x%" PRIu64 " is over the limit of %d pixels a side", width,
                        height, RIDGEZ_MAX_SIDE);
    if (width * height > sink->max_pixels - sink->pixels)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_LIMIT,
                        "%" PRIu64 "x%" PRIu64 "%s is over the limit of %" PRIu64 " pixels", width,
                        height, sink->page_count ? " with the pages before it" : "",
                        sink->max_pixels);
    return RIDGEZ_OK;
}

ridgez_status rdz_sink_begin(rdz_sink *sink, const rdz_layout *layout)
{
    ridgez_status status = rdz_sink_check_size(sink, layout->width, layout->height);
    if (status)
        return status;
    sink->pixels += (uint64_t)layout->width * layout->height;
    return rdz_builder_begin(&sink->builder, &sink->page, layout, sink->accepted);
}

/* Passes on a status of the builder, and notes the cause if it refused the page's kind. */
static ridgez_status explain_refusal(const rdz_sink *sink, ridgez_status status)
{
    if (status != RIDGEZ_ERROR_NOT_BILEVEL)
        return status;
    if (sink->accepted == RDZ_ACCEPT_BILEVEL)
        return rdz_fail(sink->messages, status, "%s", ridgez_status_text(status));
    return rdz_fail(sink->messages, status, "not bi-level or grey: the image has colours");
}

ridgez_status rdz_sink_span(rdz_sink *sink, const uint8_t *samples, uint32_t y, uint32_t x,
                            uint32_t step, uint32_t x_end)
{
    if (y % RDZ_PROGRESS_ROWS == 0 &&
        rdz_progress(sink->messages->monitor, "reading", y, sink->builder.layout.height))
        return RIDGEZ_ERROR_CANCELLED;
    return explain_refusal(sink, rdz_builder_span(&sink->builder, samples, y, x, step, x_end));
}

ridgez_status rdz_sink_row(rdz_sink *sink, const uint8_t *samples, uint32_t y)
{
    return rdz_sink_span(sink, samples, y, 0, 1, sink->builder.layout.width);
}

ridgez_status rdz_sink_text(rdz_sink *sink, const char *keyword, const char *value, size_t length)
{
    rdz_writer *text = &sink->text;
    size_t keyword_size = keyword ? strlen(keyword) + 1 : 0;
    size_t added = keyword_size + length;
    if (added >= RIDGEZ_MAX_TEXT - text->size)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_LIMIT,
                        "the image's text is over the limit of %d bytes", RIDGEZ_MAX_TEXT);
    if (sink->text_size + text->size + added >= MAX_TEXT_OF_FILE)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_LIMIT,
                        "the text of all pages is over the limit of %d bytes", MAX_TEXT_OF_FILE);
    if (!keyword)
        text->data[text->size - 1] = '\n'; /* in place of the NUL that ended the last value */
    rdz_put_bytes(text, keyword, keyword_size);
    rdz_put_bytes(text, value, strnlen(value, length));
    rdz_put_uint(text, 0, 1);
    return text->failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

ridgez_status rdz_sink_end(rdz_sink *sink)
{
    ridgez_status status = explain_refusal(sink, rdz_builder_finish(&sink->builder));
    if (!status)
        status = rdz_writer_finish(&sink->text, &sink->page.text);
    if (status)
        return status;

    ridgez_image *finished = &sink->pages;
    if (sink->last_page) {
        finished = malloc(sizeof *finished);
        if (!finished)
            return RIDGEZ_ERROR_MEMORY;
        sink->last_page->next = finished;
    }
    *finished = sink->page;
    sink->page = (ridgez_image){0};
    sink->last_page = finished;
    sink->page_count++;
    sink->text_size += finished->text.size;
    return RIDGEZ_OK;
}

ridgez_status rdz_sink_page(rdz_sink *sink, const rdz_layout *layout, const uint8_t *rows)
{
    ridgez_status status = rdz_sink_begin(sink, layout);
    for (uint32_t y = 0; y < layout->height && !status; y++)
        status = rdz_sink_row(sink, rows + y * rdz_layout_stride(layout), y);
    return status ? status : rdz_sink_end(sink);
}

static ridgez_status add_gap(rdz_sink *sink, ridgez_status status, const char *cause)
{
    rdz_gaps *gaps = &sink->gaps;
    rdz_gap gap = {sink->page_count, status, strdup(cause)};
    if (!gap.cause || !ARRAY_APPEND(gaps->items, gaps->count, gaps->capacity, gap)) {
        free(gap.cause);
        return RIDGEZ_ERROR_MEMORY;
    }
    return RIDGEZ_OK;
}

/* Replaces the page in progress with a gap, whose cause is the failure that was noted. */
static ridgez_status replace_page_with_gap(rdz_sink *sink, ridgez_status status)
{
    bool begun = sink->page.bitmap.bits || sink->page.raster.samples;
    if (begun) {
        uint64_t pixels = rdz_page_pixels(&sink->page);
        sink->pixels -= pixels;
        sink->gaps.wasted_pixels += pixels;
    }
    rdz_sink_drop_page(sink);
    char *cause = sink->messages->cause;
    status = add_gap(sink, status, cause[0] ? cause : ridgez_status_text(status));
    cause[0] = 0;
    return status;
}

ridgez_status rdz_end_image(rdz_sink *sink, ridgez_status status)
{
    bool skipped = status == RIDGEZ_ERROR_NOT_BILEVEL && sink->skip_unaccepted;
    bool failed_alone = status == RIDGEZ_ERROR_DAMAGED || status == RIDGEZ_ERROR_UNSUPPORTED ||
                        status == RIDGEZ_ERROR_LIMIT;
    if (!skipped && !failed_alone)
        return status;
    if (errno == ENOMEM) /* libraries blame the file when they run out of memory */
        return RIDGEZ_ERROR_MEMORY;
    if (skipped)
        status = RIDGEZ_ERROR_NOT_FOUND;
    if (sink->gaps.over_limit) /* the failure below, on its way out of a nested reader */
        return status;

    status = replace_page_with_gap(sink, status);
    sink->gaps.over_limit = sink->gaps.wasted_pixels > sink->max_pixels;
    if (!status && sink->gaps.over_limit)
        return rdz_fail(sink->messages, RIDGEZ_ERROR_LIMIT,
                        "its damaged images together are over the limit of %" PRIu64 " pixels",
                        sink->max_pixels);
    return status;
}

ridgez_status rdz_skip_lossy_image(rdz_sink *sink)
{
    return add_gap(sink, RIDGEZ_ERROR_NOT_FOUND, "it is lossy, and was passed over");
}

void rdz_sink_truncate_gaps(rdz_sink *sink, size_t count)
{
    rdz_gaps *gaps = &sink->gaps;
    for (; gaps->count > count; gaps->count--)
        free(gaps->items[gaps->count - 1].cause);
}

void rdz_sink_drop_page(rdz_sink *sink)
{
    ridgez_image_free(&sink->page);
    rdz_writer_free(&sink->text);
}

void rdz_sink_free(rdz_sink *sink)
{
    rdz_sink_drop_page(sink);
    ridgez_image_free(&sink->pages);
    rdz_sink_truncate_gaps(sink, 0);
    free(sink->gaps.items);
    *sink = (rdz_sink){0};
}
