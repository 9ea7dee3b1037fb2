/* Reads JPEG 2000, as a JP2 file or a bare codestream, through OpenJPEG. */
#include "lib/base/integer.h"
#include "lib/image/jpeg2000/jpeg2000.h"
#include "lib/image/load_library.h"

#include <openjpeg.h>
#include <stdlib.h>
#include <string.h>

#ifdef JPEG2000_SONAME
#define OPJ(function) RDZ_LOADED(JPEG2000_SONAME, opj_##function)
#else
#define OPJ(function) opj_##function
#endif

enum {
    STREAM_BUFFER = 1 << 16
};

typedef struct {
    rdz_reader file;
    rdz_sink *sink;
    rdz_jpeg2000_survey survey;
    bool decoding; /* the headers are read, so a warning may now be about pixels */
    bool damaged;  /* OpenJPEG has complained, even if it went on */
} decoder;

/* OpenJPEG ends its messages with a line feed, which is dropped. */
static ridgez_status damaged(const decoder *in, const char *cause)
{
    return rdz_fail(in->sink->messages, RIDGEZ_ERROR_DAMAGED, "damaged JPEG 2000: %.*s",
                    (int)strcspn(cause, "\n"), cause);
}

static void on_error(const char *message, void *context)
{
    decoder *in = context;
    damaged(in, message);
    in->damaged = true;
}

/* OpenJPEG only warns when it leaves out a broken part of the image. So a warning is taken for
 * damage, unless it is known to touch no pixel. */
static bool is_harmless(const decoder *in, const char *warning)
{
    static const char *const harmless[] = {
        "xpected SOP marker", /* the standard lets any packet go without one */
        "Empty SOT marker",   /* a tile-part with no data */
        "TPsot==TNsot",       /* one tile-part more than was stated, which is read too */
        "TLM marker"          /* an index of the tile-parts, which is not needed */
    };
    for (size_t i = 0; i < RDZ_COUNT(harmless); i++)
        if (strstr(warning, harmless[i]))
            return true;
    /* An encoder may announce EPH markers and write none. But if only some packets lack theirs, the
     * decoder has lost its place. */
    return strstr(warning, "EPH marker") && !in->survey.has_eph;
}

static void on_warning(const char *message, void *context)
{
    const decoder *in = context;
    if (in->decoding && !is_harmless(in, message))
        on_error(message, context);
}

static OPJ_SIZE_T on_read(void *bytes, OPJ_SIZE_T wanted, void *context)
{
    rdz_reader *file = context;
    size_t rest = file->size - file->position;
    size_t count = wanted < rest ? wanted : rest;
    if (!count)
        return (OPJ_SIZE_T)-1; /* the end of the file */
    memcpy(bytes, rdz_get_bytes(file, count), count);
    return count;
}

static OPJ_BOOL on_seek(OPJ_OFF_T position, void *context)
{
    rdz_reader *file = context;
    if (position < 0 || (uint64_t)position > file->size)
        return false;
    file->position = (size_t)position;
    return true;
}

static OPJ_OFF_T on_skip(OPJ_OFF_T count, void *context)
{
    rdz_reader *file = context;
    bool moved = on_seek((OPJ_OFF_T)file->position + count, file);
    return moved ? count : -1;
}

static ridgez_status check_components(const decoder *in, const opj_image_t *image)
{
    const opj_image_comp_t *first = image->comps;
    if (!image->numcomps || image->numcomps > RDZ_JPEG2000_MAX_COMPONENTS ||
        image->color_space > OPJ_CLRSPC_GRAY)
        return rdz_jpeg2000_unsupported(in->sink, "channels other than grey or RGB");
    for (const opj_image_comp_t *other = first; other < first + image->numcomps; other++)
        if (other->w != first->w || other->h != first->h || other->prec != first->prec ||
            other->prec > 16)
            return rdz_jpeg2000_unsupported(
                in->sink, "channels of unequal size or depth, or of over 16 bits");
    return rdz_sink_check_size(in->sink, first->w, first->h);
}

/* The components are checked again, because a palette changes them during the decoding. */
static ridgez_status check_decoded(const decoder *in, const opj_image_t *image)
{
    ridgez_status status = check_components(in, image);
    if (status)
        return status;
    if (image->numcomps % 2 == 0 && !image->comps[image->numcomps - 1].alpha)
        return rdz_jpeg2000_unsupported(in->sink, "an extra channel that is not alpha");
    for (size_t i = 0; i < image->numcomps; i++)
        if (!image->comps[i].data)
            return damaged(in, "a channel is missing");
    return RIDGEZ_OK;
}

/* OpenJPEG gives a plane for each channel. Signed samples are shifted up by half the scale. */
static void interleave_row(const opj_image_t *image, const rdz_layout *layout, uint32_t y,
                           uint8_t *row)
{
    const int32_t maxval = layout->maxval;
    const size_t channels = layout->channels;
    const size_t start = (size_t)y * layout->width;
    const size_t end = start + layout->width;
    for (size_t at = start; at < end; at++) {
        for (size_t i = 0; i < channels; i++) {
            const opj_image_comp_t *channel = &image->comps[i];
            int32_t sample = channel->data[at];
            if (channel->sgnd)
                sample += maxval / 2 + 1;
            row = rdz_store_wide_sample(row, (uint32_t)(sample & maxval));
        }
    }
}

static ridgez_status put_page(const decoder *in, const opj_image_t *image)
{
    const opj_image_comp_t *first = image->comps;
    const rdz_layout layout = {.width = first->w,
                               .height = first->h,
                               .depth = 16,
                               .channels = image->numcomps,
                               .maxval = rdz_depth_maxval(first->prec)};
    uint8_t *row = malloc(rdz_layout_stride(&layout));
    ridgez_status status = row ? rdz_sink_begin(in->sink, &layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout.height && !status; y++) {
        interleave_row(image, &layout, y, row);
        status = rdz_sink_row(in->sink, row, y);
    }
    free(row);
    return status ? status : rdz_sink_end(in->sink);
}

static void set_callbacks(decoder *in, opj_codec_t *codec, opj_stream_t *stream)
{
    OPJ(stream_set_user_data)(stream, &in->file, NULL);
    OPJ(stream_set_user_data_length)(stream, in->file.size);
    OPJ(stream_set_read_function)(stream, on_read);
    OPJ(stream_set_seek_function)(stream, on_seek);
    OPJ(stream_set_skip_function)(stream, on_skip);
    OPJ(set_error_handler)(codec, on_error, in);
    OPJ(set_warning_handler)(codec, on_warning, in);
}

/* The caller destroys the image, even after a failure. */
static ridgez_status decode(decoder *in, opj_codec_t *codec, opj_stream_t *stream,
                            opj_image_t **image)
{
    set_callbacks(in, codec, stream);
    opj_dparameters_t parameters;
    OPJ(set_default_decoder_parameters)(&parameters);
    if (!OPJ(setup_decoder)(codec, &parameters) || !OPJ(read_header)(stream, codec, image))
        return damaged(in, "its header is malformed");
    ridgez_status status = check_components(in, *image);
    if (status)
        return status;
    in->decoding = true;
    uint64_t pixels = (uint64_t)(*image)->comps->w * (*image)->comps->h;
    if (!OPJ(decode)(codec, stream, *image) || in->damaged)
        status = damaged(in, "it cannot be decoded");
    else
        status = check_decoded(in, *image);
    if (!status)
        return put_page(in, *image);
    /* The sink has begun no page, so it does not know of the time that this one took. */
    in->sink->gaps.wasted_pixels += pixels;
    return status;
}

ridgez_status rdz_jpeg2000_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    ridgez_status status = rdz_survey_jpeg2000(data, size, sink, &in.survey);
    sink->bytes_read = in.survey.end;
    if (status)
        return status;
#ifdef JPEG2000_SONAME
    if (rdz_load_library(JPEG2000_SONAME, "OpenJPEG", sink->messages))
        return RIDGEZ_ERROR_UNSUPPORTED;
#endif
    sink->page.format = RIDGEZ_FORMAT_JPEG2000;
    sink->page.lossy = true;
    sink->page.resolution = in.survey.resolution;
    bool boxed = rdz_jpeg2000_has_boxes(data);
    opj_codec_t *codec = OPJ(create_decompress)(boxed ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K);
    opj_stream_t *stream = OPJ(stream_create)(STREAM_BUFFER, true);
    opj_image_t *image = NULL;
    status = codec && stream ? decode(&in, codec, stream, &image) : RIDGEZ_ERROR_MEMORY;
    OPJ(image_destroy)(image);
    OPJ(stream_destroy)(stream);
    OPJ(destroy_codec)(codec);
    return status;
}
