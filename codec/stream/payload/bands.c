/* Codes a page's bands side by side, and writes and reads their table. */
#include "codec/stream/payload/bands.h"

#include "codec/stream/payload/jobs.h"
#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"

#include <stdlib.h>

/* What the bands of a page share. Each writes only its own rows, payload and account. */
typedef struct {
    const ridgez_image *page;
    const rdz_page_job *job;
    const rdz_coding *coding;
    ridgez_buffer *payloads; /* of an encoder */
    rdz_account *accounts;   /* of a decoder that measures, and otherwise NULL */
} banded_page;

/* A band as a codec sees it. It borrows the page's pixels, and its job may point to its map. */
typedef struct {
    ridgez_image page;
    rdz_page_job job;
    rdz_omap given_map;
} band_view;

static ridgez_image rows_of(const ridgez_image *page, const rdz_band *band)
{
    ridgez_image rows = {.kind = page->kind};
    if (page->kind == RIDGEZ_KIND_BILEVEL) {
        rows.bitmap = page->bitmap;
        rows.bitmap.height = band->rows;
        rows.bitmap.bits = rdz_bitmap_row(&page->bitmap, band->top);
    } else {
        rows.raster = page->raster;
        rows.raster.height = band->rows;
        rows.raster.samples += (size_t)band->top * page->raster.width;
    }
    return rows;
}

static void view_band(const banded_page *whole, const rdz_band *band, const ridgez_options *options,
                      band_view *view)
{
    const uint32_t bottom = band->top + band->rows;
    view->page = rows_of(whole->page, band);
    view->job = *whole->job;
    view->job.options = options;
    view->job.bands = NULL;
    view->job.warp_band = (rdz_warp_band){.rows_above = band->top,
                                          .rows_below = ridgez_image_height(whole->page) - bottom};
    if (whole->job->given_map) {
        view->given_map = rdz_given_map_rows(whole->job->given_map, band->top, bottom);
        view->job.given_map = &view->given_map;
    }
}

static ridgez_status encode_band(void *context, size_t index, const ridgez_options *options)
{
    const banded_page *whole = context;
    const rdz_coding *coding = whole->coding;
    band_view view;
    view_band(whole, &whole->job->bands->at[index], options, &view);
    return coding->codec->encode(&view.page, &view.job, coding, &whole->payloads[index]);
}

static ridgez_status join_payloads(const ridgez_buffer *payloads, rdz_bands *bands,
                                   ridgez_buffer *joined)
{
    rdz_writer writer = {0};
    for (unsigned i = 0; i < bands->count; i++) {
        bands->at[i].offset = writer.size;
        bands->at[i].size = payloads[i].size;
        rdz_put_bytes(&writer, payloads[i].data, payloads[i].size);
    }
    return rdz_writer_finish(&writer, joined);
}

ridgez_status rdz_bands_encode(const ridgez_image *page, const rdz_page_job *job,
                               const rdz_coding *coding, ridgez_buffer *payload)
{
    const unsigned count = job->bands->count;
    ridgez_buffer payloads[RDZ_MAX_BANDS] = {0};
    banded_page whole = {.page = page, .job = job, .coding = coding, .payloads = payloads};
    ridgez_status status = rdz_run_coding_jobs(job->options, "coding", count, encode_band, &whole);
    if (!status)
        status = join_payloads(payloads, job->bands, payload);
    for (unsigned i = 0; i < count; i++)
        ridgez_buffer_free(&payloads[i]);
    return status;
}

static ridgez_status decode_band(void *context, size_t index, const ridgez_options *options)
{
    const banded_page *whole = context;
    const rdz_band *band = &whole->job->bands->at[index];
    band_view view;
    view_band(whole, band, options, &view);
    view.job.pattern = NULL; /* only ridgez 0.2.0 wrote patterns, and it had no bands */
    rdz_coding coding = *whole->coding;
    coding.payload += band->offset;
    coding.payload_size = band->size;
    if (!whole->accounts)
        return coding.codec->decode(&coding, &view.job, &view.page);

    /* Every bit adds to the account, so it is kept where no other thread's lies beside it. */
    rdz_account account = {.costs = whole->job->account->costs};
    if (account.costs)
        account.costs += (size_t)band->top * ridgez_image_width(whole->page);
    view.job.account = &account;
    ridgez_status status = coding.codec->decode(&coding, &view.job, &view.page);
    whole->accounts[index] = account;
    return status;
}

/* The sums are taken in the bands' order, so that they round alike on any number of threads. */
static void add_accounts(const rdz_account *accounts, unsigned count, rdz_account *total)
{
    for (unsigned i = 0; i < count; i++) {
        total->warp_bits += accounts[i].warp_bits;
        total->map_bits += accounts[i].map_bits;
        total->pixel_bits += accounts[i].pixel_bits;
        if (!total->cell_bits)
            total->cell_bits = accounts[i].cell_bits;
    }
}

ridgez_status rdz_bands_decode(const rdz_coding *coding, const rdz_page_job *job,
                               ridgez_image *page)
{
    const unsigned count = job->bands->count;
    banded_page whole = {.page = page, .job = job, .coding = coding};
    if (job->account) {
        whole.accounts = calloc(count, sizeof *whole.accounts);
        if (!whole.accounts)
            return RIDGEZ_ERROR_MEMORY;
    }
    ridgez_status status =
        rdz_run_coding_jobs(job->options, "decoding", count, decode_band, &whole);
    if (job->account)
        add_accounts(whole.accounts, count, job->account);
    free(whole.accounts);
    return status;
}

/* The table leaves out the last band, which has the rest of the rows and of the payload. */
ridgez_status rdz_bands_write_table(const rdz_bands *bands, ridgez_buffer *table)
{
    rdz_writer writer = {0};
    for (unsigned i = 0; i + 1 < bands->count; i++) {
        rdz_put_varint(&writer, bands->at[i].rows / RDZ_BAND_UNIT);
        rdz_put_varint(&writer, bands->at[i].size);
    }
    return rdz_writer_finish(&writer, table);
}

/* Reads a row of the table, and cuts that band off the top of `rest`. Both must keep something. */
static bool cut_off_band(rdz_reader *table, rdz_band *rest, rdz_band *band)
{
    const uint64_t units = rdz_get_varint(table);
    const uint64_t size = rdz_get_varint(table);
    if (table->failed || !units || !size)
        return false;
    if (units > (rest->rows - 1) / RDZ_BAND_UNIT || size >= rest->size)
        return false;
    *band = (rdz_band){rest->top, (uint32_t)units * RDZ_BAND_UNIT, rest->offset, (size_t)size};
    rest->top += band->rows;
    rest->rows -= band->rows;
    rest->offset += band->size;
    rest->size -= band->size;
    return true;
}

bool rdz_bands_read_table(const uint8_t *table, size_t table_size, uint32_t height,
                          size_t payload_size, rdz_bands *bands)
{
    rdz_reader reader = {.data = table, .size = table_size};
    rdz_band rest = {.rows = height, .size = payload_size};
    bands->count = 0;
    while (reader.position < reader.size) {
        const bool leaves_room_for_last = bands->count + 1 < RDZ_MAX_BANDS;
        if (!leaves_room_for_last || !cut_off_band(&reader, &rest, &bands->at[bands->count]))
            return false;
        bands->count++;
    }
    bands->at[bands->count++] = rest;
    return true;
}
