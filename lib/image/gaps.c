/* The images of a file that gave no page. */
#include "lib/image/gaps.h"

#include "lib/sys/array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static ridgez_status add_gap(const rdz_sink *sink, ridgez_status status, const char *cause)
{
    rdz_gaps *gaps = sink->remark->gaps;
    rdz_gap gap = {sink->last, status, strdup(cause)};
    if (gap.cause && ARRAY_APPEND(gaps->items, gaps->count, gaps->capacity, gap))
        return RIDGEZ_OK;
    free(gap.cause);
    return RIDGEZ_ERROR_MEMORY;
}

static void discard_page(rdz_sink *sink)
{
    if (sink->page.bitmap.bits || sink->page.raster.samples) {
        uint64_t pixels = (uint64_t)sink->width * sink->height;
        sink->pixels -= pixels;
        sink->remark->gaps->wasted_pixels += pixels;
    }
    rdz_sink_free(sink);
}

ridgez_status rdz_end_image(rdz_sink *sink, ridgez_status status)
{
    rdz_remark *remark = sink->remark;
    if (status == RIDGEZ_ERROR_NOT_BILEVEL && sink->skip_colour)
        status = RIDGEZ_ERROR_NOT_FOUND;
    else if (status != RIDGEZ_ERROR_DAMAGED && status != RIDGEZ_ERROR_UNSUPPORTED &&
             status != RIDGEZ_ERROR_LIMIT)
        return status;
    if (errno == ENOMEM) /* a library blames the file when it runs out of memory */
        return RIDGEZ_ERROR_MEMORY;
    if (remark->gaps->exhausted)
        return status;
    discard_page(sink);
    status = add_gap(sink, status, *remark->text ? remark->text : ridgez_status_text(status));
    *remark->text = 0;
    remark->gaps->exhausted = remark->gaps->wasted_pixels > sink->max_pixels;
    if (!status && remark->gaps->exhausted)
        return rdz_fail(remark, RIDGEZ_ERROR_LIMIT,
                        "its damaged images are over the limit of %" PRIu64 " pixels",
                        sink->max_pixels);
    return status;
}

ridgez_status rdz_skip_lossy_image(rdz_sink *sink)
{
    return add_gap(sink, RIDGEZ_ERROR_NOT_FOUND, "it is lossy, and was passed over");
}

void rdz_gaps_truncate(rdz_gaps *gaps, size_t count)
{
    while (gaps->count > count)
        free(gaps->items[--gaps->count].cause);
}

void rdz_gaps_free(rdz_gaps *gaps)
{
    rdz_gaps_truncate(gaps, 0);
    free(gaps->items);
    *gaps = (rdz_gaps){0};
}
