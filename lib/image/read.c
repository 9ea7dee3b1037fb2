/* The calls that read an image file.
 *
 * All of them first read every image into a sink, where each becomes a page or a gap. They differ
 * in what they make of the images that failed: the call fails, or it warns, or it lists them. */
#include "lib/image/read.h"
#include "lib/image/joined_files.h"
#include "lib/image/signatures.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static bool is_failure(const rdz_gap *gap)
{
    return gap->status != RIDGEZ_ERROR_NOT_FOUND;
}

static const rdz_gap *first_failure(const rdz_sink *sink)
{
    for (size_t i = 0; i < sink->gaps.count; i++)
        if (is_failure(&sink->gaps.items[i]))
            return &sink->gaps.items[i];
    return NULL;
}

static size_t image_count(const rdz_sink *sink)
{
    return sink->page_count + sink->gaps.count;
}

/* Pages and gaps are numbered together, from 1. */
static size_t image_number(const rdz_sink *sink, const rdz_gap *gap)
{
    size_t gaps_before = (size_t)(gap - sink->gaps.items);
    return gap->pages_before + gaps_before + 1;
}

static ridgez_status read_by_signature(const uint8_t *data, size_t size, rdz_sink *sink)
{
    if (!ridgez_format_detect(data, size))
        return rdz_fail(sink->messages, RIDGEZ_ERROR_FORMAT, "%s",
                        rdz_describe_foreign(data, size));
    ridgez_status status = rdz_read_joined(data, size, sink);
    if (status || sink->page_count || first_failure(sink))
        return status;
    return rdz_fail(sink->messages, RIDGEZ_ERROR_NOT_FOUND,
                    sink->skip_lossy ? "the file has no image that is stored without loss"
                                     : "the record has no fingerprint or palm image");
}

/* Raw pixels can begin like any signature. So a file of the given size is first tried as what its
 * signature says, and is taken as raw if that gives no page. */
static ridgez_status read_maybe_raw(const uint8_t *data, size_t size, uint32_t width,
                                    uint32_t height, rdz_sink *sink)
{
    uint64_t raw_size = (uint64_t)width * height;
    if (size != raw_size) {
        if (ridgez_format_detect(data, size))
            return read_by_signature(data, size, sink);
        return rdz_fail(sink->messages, RIDGEZ_ERROR_FORMAT,
                        "has %zu bytes, and raw pixels of %ux%u take %" PRIu64, size, width, height,
                        raw_size);
    }

    const rdz_sink empty = *sink;
    ridgez_status status = read_by_signature(data, size, sink);
    bool is_other_image = (!status && sink->page_count) || status == RIDGEZ_ERROR_NOT_BILEVEL;
    if (is_other_image || status == RIDGEZ_ERROR_MEMORY || status == RIDGEZ_ERROR_CANCELLED)
        return status;

    rdz_sink_free(sink);
    *sink = empty;
    sink->messages->cause[0] = 0;
    sink->page.format = RIDGEZ_FORMAT_RAW;
    const rdz_layout layout = {width, height, .depth = 8, .channels = 1, .maxval = UINT8_MAX};
    return rdz_sink_page(sink, &layout, data);
}

/* One call's sink, with the messages that it points to. */
typedef struct {
    rdz_sink sink;
    rdz_messages messages;
} reading;

static rdz_accepted_kinds accepted_kinds(const ridgez_read_options *options)
{
    if (options->bilevel_only)
        return RDZ_ACCEPT_BILEVEL;
    return options->no_colour ? RDZ_ACCEPT_NO_COLOUR : RDZ_ACCEPT_ANY;
}

/* Fails only for what concerns the whole file. The caller frees the sink in either case. */
static ridgez_status read_images(const uint8_t *data, size_t size,
                                 const ridgez_read_options *options, bool partly, reading *result)
{
    static const ridgez_read_options defaults;
    if (!options)
        options = &defaults;
    result->messages = (rdz_messages){.monitor = options->monitor};
    result->sink = (rdz_sink){.max_pixels = options->max_pixels ? options->max_pixels
                                                                : RIDGEZ_DEFAULT_MAX_PIXELS,
                              .accepted = accepted_kinds(options),
                              .skip_unaccepted = options->no_colour && partly,
                              .skip_lossy = options->skip_lossy,
                              .messages = &result->messages};
    errno = 0;
    ridgez_status status;
    if (options->raw_width && options->raw_height)
        status = read_maybe_raw(data, size, options->raw_width, options->raw_height, &result->sink);
    else
        status = read_by_signature(data, size, &result->sink);
    return status ? rdz_explain(status, &result->messages) : RIDGEZ_OK;
}

/* Fails as the first image that failed did, if there is one. The message has the image's number,
 * unless the file has no other image. */
static ridgez_status report_first_failure(const rdz_sink *sink)
{
    const ridgez_monitor *monitor = sink->messages->monitor;
    const rdz_gap *gap = first_failure(sink);
    if (!gap)
        return RIDGEZ_OK;
    if (image_count(sink) == 1)
        return rdz_report(monitor, gap->status, "%s", gap->cause);
    return rdz_report(monitor, gap->status, "image %zu: %s", image_number(sink, gap), gap->cause);
}

static void warn_of_failures(const rdz_sink *sink, const ridgez_monitor *listener, const char *fate)
{
    for (size_t i = 0; i < sink->gaps.count; i++) {
        const rdz_gap *gap = &sink->gaps.items[i];
        if (is_failure(gap))
            rdz_report(listener, RIDGEZ_OK, "image %zu %s: %s", image_number(sink, gap), fate,
                       gap->cause);
    }
}

static void move_pages(rdz_sink *sink, ridgez_image *image)
{
    *image = sink->pages;
    sink->pages = (ridgez_image){0};
}

ridgez_status ridgez_image_read(const uint8_t *data, size_t size,
                                const ridgez_read_options *options, ridgez_image *image)
{
    if (image)
        *image = (ridgez_image){0};
    if (!data || !image)
        return RIDGEZ_ERROR_ARGUMENT;
    reading found;
    ridgez_status status = read_images(data, size, options, false, &found);
    if (!status)
        status = report_first_failure(&found.sink);
    if (!status)
        move_pages(&found.sink, image);
    rdz_sink_free(&found.sink);
    return status;
}

ridgez_status rdz_image_read_partly(const uint8_t *data, size_t size,
                                    const ridgez_read_options *options,
                                    const ridgez_monitor *listener, const char *fate,
                                    ridgez_image *image)
{
    *image = (ridgez_image){0};
    reading found;
    ridgez_status status = read_images(data, size, options, true, &found);
    if (!status && !found.sink.page_count)
        status = report_first_failure(&found.sink);
    if (!status) {
        warn_of_failures(&found.sink, listener, fate);
        move_pages(&found.sink, image);
    }
    rdz_sink_free(&found.sink);
    return status;
}

/* Moves the causes of the gaps to their places in a new list, and the pages to the others. */
static ridgez_status move_to_list(rdz_sink *sink, ridgez_image_list *list)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a file with no image has failed */
    list->images = calloc(image_count(sink), sizeof *list->images);
    if (!list->images)
        return RIDGEZ_ERROR_MEMORY;
    list->count = image_count(sink);

    for (size_t i = 0; i < sink->gaps.count; i++) {
        rdz_gap *gap = &sink->gaps.items[i];
        ridgez_listed_image *listed = &list->images[image_number(sink, gap) - 1];
        listed->status = gap->status;
        listed->cause = gap->cause;
        gap->cause = NULL;
    }

    ridgez_image *page = &sink->pages;
    for (size_t i = 0; i < list->count && page; i++) {
        ridgez_listed_image *listed = &list->images[i];
        if (listed->status)
            continue;
        listed->page = *page;
        listed->page.next = NULL;
        *page = (ridgez_image){.next = page->next}; /* the sink still frees the chain */
        page = page->next;
    }
    return RIDGEZ_OK;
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
    if (!status)
        status = move_to_list(&found.sink, list);
    rdz_sink_free(&found.sink);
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
