/* Collects what the readers find in a file, and holds it to the caller's limits.
 *
 * For each page a reader calls rdz_sink_begin, gives the rows in any order, and calls rdz_sink_end.
 * At any time before that end it must set sink->page.format. It may also add text, and set the
 * page's resolution and `lossy`.
 *
 * One bad image must not block the others in its file, or change their numbers. So an image that
 * gives no page is noted as a gap between the pages, and the reading goes on. */
#ifndef RDZ_PAGE_SINK_H
#define RDZ_PAGE_SINK_H

#include "lib/base/bytes.h"
#include "lib/image/messages.h"
#include "lib/image/page_builder.h"

/* An image that failed, or was skipped on purpose. */
typedef struct {
    size_t pages_before;
    ridgez_status status; /* RIDGEZ_ERROR_NOT_FOUND if it was skipped */
    char *cause;          /* from malloc */
} rdz_gap;

typedef struct {
    rdz_gap *items;
    size_t count, capacity;
    /* The pixels of the images that failed while they were decoded. They have a limit of their own,
     * so that they take nothing from the good images and still cannot take unbounded time. */
    uint64_t wasted_pixels;
    bool over_limit; /* which ends the reading */
} rdz_gaps;

/* It starts zeroed but for the first group, and must not be moved once it has a page. */
typedef struct {
    uint64_t max_pixels;
    rdz_accepted_kinds accepted;
    bool skip_unaccepted; /* an image of another kind is skipped, and does not end the reading */
    bool skip_lossy;
    rdz_messages *messages;

    /* What is finished. */
    ridgez_image pages; /* the first, which leads to the others */
    ridgez_image *last_page;
    size_t page_count;
    rdz_gaps gaps;
    size_t text_size;
    uint64_t pixels; /* with those of the page in progress */

    /* The page in progress. */
    ridgez_image page;
    rdz_writer text;
    rdz_page_builder builder;

    /* Each reader sets this to the size of its file, since another file may be joined to it. */
    size_t bytes_read;
} rdz_sink;

/* A format's reader gives every page of a file to the sink. If its format holds several images, it
 * passes the status of each to rdz_end_image, and goes on to the next. */
typedef ridgez_status rdz_format_reader(const uint8_t *data, size_t size, rdz_sink *sink);

/* Fails unless one more page of this size is within the limits. rdz_sink_begin checks this too, so
 * a reader needs it only before it computes or allocates by the size. */
ridgez_status rdz_sink_check_size(const rdz_sink *sink, uint64_t width, uint64_t height);

ridgez_status rdz_sink_begin(rdz_sink *sink, const rdz_layout *layout);
ridgez_status rdz_sink_row(rdz_sink *sink, const uint8_t *samples, uint32_t y);
/* A part of row y: the pixels at x, x + step and so on, up to but without x_end. */
ridgez_status rdz_sink_span(rdz_sink *sink, const uint8_t *samples, uint32_t y, uint32_t x,
                            uint32_t step, uint32_t x_end);
/* Adds an entry to the page's text. Without a keyword, it adds a line to the last entry. */
ridgez_status rdz_sink_text(rdz_sink *sink, const char *keyword, const char *value, size_t length);
ridgez_status rdz_sink_end(rdz_sink *sink);

/* All the calls from rdz_sink_begin to rdz_sink_end, for rows that follow one another in memory. */
ridgez_status rdz_sink_page(rdz_sink *sink, const rdz_layout *layout, const uint8_t *rows);

/* Takes the status of reading one image. If a failure concerns that image alone, this notes a gap,
 * clears the sink for the next image and returns RIDGEZ_OK. Any other failure is returned, and ends
 * the reading. */
ridgez_status rdz_end_image(rdz_sink *sink, ridgez_status status);

/* Notes a gap for an image that is not decoded because of skip_lossy. */
ridgez_status rdz_skip_lossy_image(rdz_sink *sink);

/* Forgets all gaps but the first `count`. */
void rdz_sink_truncate_gaps(rdz_sink *sink, size_t count);

/* Frees the page in progress, with its text. */
void rdz_sink_drop_page(rdz_sink *sink);

/* Frees that, and the finished pages and the gaps too. */
void rdz_sink_free(rdz_sink *sink);

#endif
