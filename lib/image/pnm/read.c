/* Reads the pages of a PNM or PAM file. */
#include "lib/image/pnm/pnm.h"
#include <ridgez_image.h>

#include <stdlib.h>

static void check_sample(rdz_pnm_parser *in, const rdz_layout *layout, uint32_t sample)
{
    if (sample > layout->maxval)
        rdz_pnm_damaged(in, "a value is above the image's maximum");
}

/* Begins the page, unless fewer bytes are left than its raster needs. So a tiny file cannot claim
 * the memory of a huge image. */
static void begin_page(rdz_pnm_parser *in, const rdz_layout *layout, uint64_t least_size)
{
    if (least_size > rdz_span_size(in->rest))
        rdz_pnm_damaged(in, "the file is truncated");
    else
        in->status = rdz_sink_begin(in->sink, layout);
}

static void read_raw_raster(rdz_pnm_parser *in, const rdz_layout *layout)
{
    begin_page(in, layout, rdz_layout_size(layout));
    size_t row_samples = (size_t)layout->width * layout->channels;
    bool may_exceed = layout->maxval < rdz_depth_maxval(layout->depth);
    for (uint32_t y = 0; y < layout->height && !in->status; y++) {
        const uint8_t *row = in->rest.at;
        in->rest.at += rdz_layout_stride(layout);
        for (size_t i = 0; may_exceed && i < row_samples; i++) {
            uint32_t sample =
                layout->depth == 8 ? row[i] : (uint32_t)row[2 * i] << 8 | row[2 * i + 1];
            check_sample(in, layout, sample);
        }
        if (!in->status)
            in->status = rdz_sink_row(in->sink, row, y);
    }
}

/* The numbers go to the sink as samples of 16 bits, whatever their scale. */
static void read_plain_raster(rdz_pnm_parser *in, const rdz_pnm_header *header)
{
    rdz_layout layout = header->layout;
    layout.depth = 16;
    size_t row_samples = (size_t)layout.width * layout.channels;
    begin_page(in, &layout, (uint64_t)row_samples * layout.height); /* each takes a digit or more */
    if (in->status)
        return;
    uint8_t *row = malloc(rdz_layout_stride(&layout));
    if (!row) {
        in->status = RIDGEZ_ERROR_MEMORY;
        return;
    }
    bool one_digit = header->variant->bits;
    for (uint32_t y = 0; y < layout.height && !in->status; y++) {
        uint8_t *next = row;
        for (size_t i = 0; i < row_samples && !in->status; i++) {
            uint32_t sample = rdz_pnm_read_number(in, one_digit);
            check_sample(in, &layout, sample);
            next = rdz_store_wide_sample(next, sample);
        }
        if (!in->status)
            in->status = rdz_sink_row(in->sink, row, y);
    }
    free(row);
}

/* Also reads the blanks and comments that follow the page. */
static void read_page(rdz_pnm_parser *in)
{
    rdz_pnm_header header;
    if (!rdz_pnm_read_header(in, &header))
        return;
    in->sink->page.format = header.variant->format;
    if (header.variant->plain)
        read_plain_raster(in, &header);
    else
        read_raw_raster(in, &header.layout);
    rdz_pnm_skip_filler(in);

    /* Bytes that begin no file show that this page's size is wrong, so it must not be kept. */
    size_t left = rdz_span_size(in->rest);
    if (!in->status && left && !ridgez_format_detect(in->rest.at, left))
        rdz_pnm_damaged(in, "it has more data than the size in its header allows");
    if (!in->status)
        in->status = rdz_sink_end(in->sink);
}

ridgez_status rdz_pnm_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    rdz_pnm_parser in = {.rest = {data, data + size}, .sink = sink};
    rdz_pnm_skip_filler(&in);
    const uint8_t *page_start = in.rest.at;
    while (!in.status && rdz_pnm_at_magic(in.rest)) {
        page_start = in.rest.at;
        read_page(&in);
    }
    /* A page that was cut short has taken the next one's bytes, so the search for that one starts
     * just inside the page that failed. */
    const uint8_t *end = in.status ? page_start + 1 : in.rest.at;
    sink->bytes_read = (size_t)(end - data);
    return in.status;
}
