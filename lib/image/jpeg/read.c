/* Reads JPEG through libjpeg.
 *
 * libjpeg's callback for an error must not return, so every failure leaves by a long jump, back to
 * decode. */
#include "lib/image/jpeg/jpeg.h"
#include "lib/image/load_library.h"
#include "lib/image/page_text.h"
#include "lib/image/parsing.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include <jerror.h>

#ifdef JPEG_SONAME
#define JPEG(function) RDZ_LOADED(JPEG_SONAME, function)
#else
#define JPEG(function) function
#endif

enum {
    EXIF_MARKER = JPEG_APP0 + 1,
    /* Fewer equal bytes than this could be the end of coded data, unless they are zeros. */
    MIN_PADDING = 4,
    /* A scan takes a pass over the whole image, though it may be only a few bytes long. */
    MAX_SCANS = 500
};

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    const uint8_t *file;
    size_t size;
    rdz_sink *sink;
    bool decoding; /* the headers are read, so a warning may now be about pixels */
    uint8_t *row;
    ridgez_status status;
} decoder;

/* Jumps back to decode if the status is a failure. */
static void check(decoder *in, ridgez_status status)
{
    in->status = status;
    if (status)
        longjmp(in->escape, 1);
}

/* The status for libjpeg's last message. */
static ridgez_status failure_of(j_common_ptr jpeg, rdz_messages *messages)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    switch (jpeg->err->msg_code) {
    case JERR_OUT_OF_MEMORY:
        return RIDGEZ_ERROR_MEMORY;
    case JERR_SOF_UNSUPPORTED:
    case JERR_BAD_PRECISION:
        return rdz_fail(
            messages, RIDGEZ_ERROR_UNSUPPORTED,
            "a lossless, hierarchical or 12-bit JPEG, which this libjpeg does not read (%s)",
            message);
    default:
        return rdz_fail(messages, RIDGEZ_ERROR_DAMAGED, "damaged JPEG: %s", message);
    }
}

static void on_error(j_common_ptr jpeg)
{
    decoder *in = jpeg->client_data;
    check(in, failure_of(jpeg, in->sink->messages));
}

/* libjpeg has just skipped some bytes to reach a marker. They are either an encoder's padding, or
 * coded data that is left over because damage made the scan end early. Padding repeats one byte. */
static bool skipped_padding(const decoder *in)
{
    size_t count = (size_t)in->errors.msg_parm.i[0];
    size_t end = in->size - in->jpeg.src->bytes_in_buffer;
    if (!count || count > end)
        return false;
    const uint8_t *skipped = in->file + end - count;
    for (size_t i = 1; i < count; i++)
        if (skipped[i] != skipped[0])
            return false;
    return skipped[0] == 0 || count >= MIN_PADDING;
}

/* libjpeg only warns when it makes up pixels for data that is corrupt or missing. So a warning is
 * taken for damage, unless it is known to touch no pixel. */
static bool is_harmless(const decoder *in)
{
    switch (in->errors.msg_code) {
    case JWRN_JPEG_EOF:
        return false;
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL: /* about fields that a sequential scan does not use */
        return true;
    case JWRN_EXTRANEOUS_DATA:
        return !in->decoding || skipped_padding(in);
    default:
        return !in->decoding;
    }
}

static void on_message(j_common_ptr jpeg, int trace_level)
{
    bool is_warning = trace_level < 0;
    if (is_warning && !is_harmless(jpeg->client_data))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    decoder *in = jpeg->client_data;
    if (in->jpeg.input_scan_number > MAX_SCANS)
        check(in, rdz_fail(in->sink->messages, RIDGEZ_ERROR_LIMIT,
                           "the JPEG is over the limit of %d scans", MAX_SCANS));
}

/* Reads the comments and the resolution. NIST's comment overrides the resolution of JFIF and Exif,
 * and Exif counts only where JFIF gives no unit. */
static void read_metadata(decoder *in)
{
    const struct jpeg_decompress_struct *jpeg = &in->jpeg;
    ridgez_resolution *resolution = &in->sink->page.resolution;
    ridgez_resolution jfif =
        rdz_numbered_resolution(jpeg->density_unit, jpeg->X_density, jpeg->Y_density);
    /* A ratio of 1:1 is what writers state when they know nothing. */
    if (jfif.unit != RIDGEZ_UNIT_ASPECT || jpeg->X_density != jpeg->Y_density)
        *resolution = jfif;
    for (jpeg_saved_marker_ptr saved = jpeg->marker_list; saved; saved = saved->next) {
        bool has_unit = resolution->unit && resolution->unit != RIDGEZ_UNIT_ASPECT;
        if (saved->marker == JPEG_COM)
            check(in, rdz_take_comment(in->sink, saved->data, saved->data_length));
        else if (!has_unit)
            check(in, rdz_exif_resolution(saved->data, saved->data_length, resolution));
    }
}

/* libjpeg-turbo 3 gives a lossless JPEG of fewer than 8 bits on its own scale, a sample to a byte.
 * It does not check that the samples stay on that scale. */
static void check_samples(decoder *in, const rdz_layout *layout)
{
    if (layout->maxval >= UINT8_MAX)
        return;
    for (size_t i = 0; i < rdz_layout_stride(layout); i++)
        if (in->row[i] > layout->maxval)
            check(in, rdz_fail(in->sink->messages, RIDGEZ_ERROR_DAMAGED,
                               "damaged JPEG: a sample is above the maximum of its depth"));
}

/* The outcome is left in in->status. */
static void decode(decoder *in)
{
    if (setjmp(in->escape))
        return;
    struct jpeg_decompress_struct *jpeg = &in->jpeg;
    JPEG(jpeg_CreateDecompress)(jpeg, JPEG_LIB_VERSION, sizeof *jpeg);
    jpeg->progress = &in->progress;
    JPEG(jpeg_mem_src)(jpeg, in->file, in->size);
    JPEG(jpeg_save_markers)(jpeg, JPEG_COM, UINT16_MAX);
    JPEG(jpeg_save_markers)(jpeg, EXIF_MARKER, UINT16_MAX);
    JPEG(jpeg_read_header)(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        check(in, rdz_fail(in->sink->messages, RIDGEZ_ERROR_UNSUPPORTED,
                           "a JPEG with channels other than grey or RGB, such as CMYK, which "
                           "ridgez does not read; convert it to PNG"));
    const rdz_layout layout = {.width = jpeg->image_width,
                               .height = jpeg->image_height,
                               .depth = 8,
                               .channels = (unsigned)jpeg->num_components,
                               .maxval = rdz_depth_maxval((unsigned)jpeg->data_precision)};
    check(in, rdz_sink_begin(in->sink, &layout));
    read_metadata(in);
    in->row = malloc(rdz_layout_stride(&layout));
    check(in, in->row ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY);
    in->decoding = true;
    JPEG(jpeg_start_decompress)(jpeg);
    for (uint32_t y = 0; y < layout.height; y++) {
        JPEG(jpeg_read_scanlines)(jpeg, &in->row, 1);
        check_samples(in, &layout);
        check(in, rdz_sink_row(in->sink, in->row, y));
    }
    JPEG(jpeg_finish_decompress)(jpeg);
    in->sink->bytes_read = in->size - jpeg->src->bytes_in_buffer;
    check(in, rdz_sink_end(in->sink));
}

ridgez_status rdz_jpeg_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
#ifdef JPEG_SONAME
    if (rdz_load_library(JPEG_SONAME, "libjpeg", sink->messages))
        return RIDGEZ_ERROR_UNSUPPORTED;
#endif
    decoder in = {
        .file = data, .size = size, .sink = sink, .progress.progress_monitor = on_progress};
    in.jpeg.client_data = &in;
    in.jpeg.err = JPEG(jpeg_std_error)(&in.errors);
    in.errors.error_exit = on_error;
    in.errors.emit_message = on_message;
    sink->page.format = RIDGEZ_FORMAT_JPEG;
    sink->page.lossy = true;
    decode(&in);
    JPEG(jpeg_destroy_decompress)(&in.jpeg);
    free(in.row);
    return in.status;
}
