/* Reads JPEG 2000, as a JP2 file or a bare codestream, through OpenJPEG. */
#include "lib/image/formats.h"
#include "lib/image/library.h"

#include <math.h>
#include <openjpeg.h>
#include <stdlib.h>
#include <string.h>

#ifdef JPEG2000_SONAME
#define OPJ(function) RDZ_LOADED(JPEG2000_SONAME, opj_##function)
#else
#define OPJ(function) opj_##function
#endif

enum {
    STREAM_BUFFER = 1 << 16,
    END_OF_CODESTREAM = 0xd9
};

typedef struct {
    rdz_reader file;
    rdz_sink *sink;
    bool decoding, damaged;
} decoder;

static ridgez_status damaged(const decoder *in, const char *cause)
{
    return rdz_fail(in->sink->remark, RIDGEZ_ERROR_DAMAGED, "damaged JPEG 2000: %.*s",
                    (int)strcspn(cause, "\n"), cause);
}

static ridgez_status unsupported(const decoder *in, const char *what)
{
    return rdz_fail(in->sink->remark, RIDGEZ_ERROR_UNSUPPORTED,
                    "a JPEG 2000 with %s, which ridgez does not read; convert it to PNG", what);
}

static void on_error(const char *message, void *context)
{
    decoder *in = context;
    in->damaged = damaged(in, message);
}

/* OpenJPEG only warns when it leaves out a broken part of the image. */
static void on_warning(const char *message, void *context)
{
    if (((const decoder *)context)->decoding)
        on_error(message, context);
}

static OPJ_SIZE_T on_read(void *bytes, OPJ_SIZE_T wanted, void *context)
{
    rdz_reader *file = context;
    size_t rest = file->size - file->position, count = wanted < rest ? wanted : rest;
    memcpy(bytes, rdz_get_bytes(file, count), count);
    return count ? count : (OPJ_SIZE_T)-1;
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
    return on_seek((OPJ_OFF_T)((rdz_reader *)context)->position + count, context) ? count : -1;
}

/* Reads a box of a JP2 file. Its type is NULL if there is no whole one. */
static rdz_reader next_box(rdz_reader *parent, const uint8_t **type)
{
    size_t start = parent->position;
    uint64_t length = rdz_get_uint(parent, 4);
    *type = rdz_get_bytes(parent, 4);
    if (length <= 1) /* up to the end, or a length of 64 bits */
        length = length ? rdz_get_uint(parent, 8) : parent->size - start;
    uint64_t size = length - (parent->position - start);
    const uint8_t *content = rdz_get_bytes(parent, size);
    *type = content ? *type : NULL;
    return (rdz_reader){.data = content, .size = content ? (size_t)size : 0};
}

static rdz_reader find_box(rdz_reader parent, const char *wanted)
{
    const uint8_t *type;
    rdz_reader box;
    do
        box = next_box(&parent, &type);
    while (type && memcmp(type, wanted, 4) != 0);
    return box;
}

/* OpenJPEG passes over these boxes. Each has two fractions and two powers of ten, down first. */
static ridgez_resolution read_resolution(rdz_reader file)
{
    rdz_reader both = find_box(find_box(file, "jp2h"), "res "), box = find_box(both, "resc");
    if (!box.size)
        box = find_box(both, "resd");
    double per_metre[2];
    for (int i = 0; i < 2; i++) {
        double numerator = (double)rdz_get_uint(&box, 2);
        per_metre[i] = numerator / (double)rdz_get_uint(&box, 2);
    }
    for (int i = 0; i < 2; i++) {
        per_metre[i] = round(per_metre[i] * pow(10, (int8_t)rdz_get_uint(&box, 1)));
        if (!(per_metre[i] >= 1 && per_metre[i] <= INT32_MAX))
            return (ridgez_resolution){0};
    }
    return (ridgez_resolution){
        RIDGEZ_UNIT_METRE, {(uint32_t)per_metre[1], 1}, {(uint32_t)per_metre[0], 1}};
}

/* Coded data cannot hold the marker that ends a codestream. */
static size_t codestream_end(rdz_reader file, bool boxed)
{
    const uint8_t *start = boxed ? find_box(file, "jp2c").data : file.data;
    for (size_t at = start ? (size_t)(start - file.data) + 2 : file.size; at < file.size; at++)
        if (file.data[at - 2] == 0xff && file.data[at - 1] == END_OF_CODESTREAM)
            return at;
    return file.size;
}

static ridgez_status check_components(const decoder *in, const opj_image_t *image)
{
    const opj_image_comp_t *first = image->comps;
    if (!image->numcomps || image->numcomps > 4 || image->color_space > OPJ_CLRSPC_GRAY)
        return unsupported(in, "channels other than grey or RGB");
    for (const opj_image_comp_t *other = first; other < first + image->numcomps; other++)
        if (other->w != first->w || other->h != first->h || other->prec != first->prec ||
            other->prec > 16)
            return unsupported(in, "channels of unequal size or depth, or of over 16 bits");
    return rdz_sink_check_size(in->sink, first->w, first->h);
}

static ridgez_status put_page(const decoder *in, const opj_image_t *image)
{
    const opj_image_comp_t *first = image->comps;
    const rdz_layout layout = {first->w, first->h, 16, image->numcomps,
                               .maxval = (uint16_t)((1U << first->prec) - 1)};
    if (layout.channels % 2 == 0 && !image->comps[layout.channels - 1].alpha)
        return unsupported(in, "an extra channel that is not alpha");
    for (size_t i = 0; i < layout.channels; i++)
        if (!first[i].data)
            return damaged(in, "a channel is missing");
    uint8_t *row = malloc(rdz_layout_stride(&layout));
    ridgez_status status = row ? rdz_sink_begin(in->sink, &layout) : RIDGEZ_ERROR_MEMORY;
    for (uint32_t y = 0; y < layout.height && !status; y++) {
        uint8_t *byte = row;
        for (size_t at = (size_t)y * layout.width, end = at + layout.width; at < end; at++)
            for (size_t i = 0; i < layout.channels; i++) {
                const opj_image_comp_t *channel = first + i;
                int32_t sample = (channel->data[at] + (channel->sgnd ? layout.maxval / 2 + 1 : 0)) &
                                 layout.maxval;
                *byte++ = (uint8_t)(sample >> 8);
                *byte++ = (uint8_t)sample;
            }
        status = rdz_sink_row(in->sink, row, y);
    }
    free(row);
    return status ? status : rdz_sink_end(in->sink);
}

static ridgez_status decode(decoder *in, opj_codec_t *codec, opj_stream_t *stream,
                            opj_image_t **image)
{
    OPJ(stream_set_user_data)(stream, &in->file, NULL);
    OPJ(stream_set_user_data_length)(stream, in->file.size);
    OPJ(stream_set_read_function)(stream, on_read);
    OPJ(stream_set_seek_function)(stream, on_seek);
    OPJ(stream_set_skip_function)(stream, on_skip);
    OPJ(set_error_handler)(codec, on_error, in);
    OPJ(set_warning_handler)(codec, on_warning, in);
    opj_dparameters_t parameters;
    OPJ(set_default_decoder_parameters)(&parameters);
    if (!OPJ(setup_decoder)(codec, &parameters) || !OPJ(read_header)(stream, codec, image))
        return damaged(in, "its header is malformed");
    ridgez_status status = check_components(in, *image);
    if (status)
        return status;
    in->decoding = true;
    if (!OPJ(decode)(codec, stream, *image) || in->damaged)
        return damaged(in, "it cannot be decoded");
    /* A palette has changed the channels by now. */
    status = check_components(in, *image);
    return status ? status : put_page(in, *image);
}

ridgez_status rdz_jpeg2000_read(const uint8_t *data, size_t size, rdz_sink *sink)
{
#ifdef JPEG2000_SONAME
    if (rdz_load_library(JPEG2000_SONAME, "OpenJPEG", sink->remark))
        return RIDGEZ_ERROR_UNSUPPORTED;
#endif
    decoder in = {.file = {.data = data, .size = size}, .sink = sink};
    bool boxed = data[0] != 0xff;
    sink->bytes_read = codestream_end(in.file, boxed);
    sink->page.format = RIDGEZ_FORMAT_JPEG2000;
    sink->page.lossy = true;
    if (boxed)
        sink->page.resolution = read_resolution(in.file);
    opj_codec_t *codec = OPJ(create_decompress)(boxed ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K);
    opj_stream_t *stream = OPJ(stream_create)(STREAM_BUFFER, true);
    opj_image_t *image = NULL;
    ridgez_status status =
        codec && stream ? decode(&in, codec, stream, &image) : RIDGEZ_ERROR_MEMORY;
    OPJ(image_destroy)(image);
    OPJ(stream_destroy)(stream);
    OPJ(destroy_codec)(codec);
    return status;
}
