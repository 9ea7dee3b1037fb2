/* Gives libtiff a file in memory, and collects its complaints. */
#include "lib/image/tiff/libtiff.h"

#include "lib/base/integer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* How many of the wanted bytes lie between the position and the end. */
static size_t available(const rdz_tiff_file *file, tmsize_t wanted)
{
    uint64_t rest = file->position < file->size ? file->size - file->position : 0;
    return rest < (uint64_t)wanted ? (size_t)rest : (size_t)wanted;
}

static tmsize_t on_read(thandle_t handle, void *bytes, tmsize_t wanted)
{
    rdz_tiff_file *file = handle;
    size_t count = available(file, wanted);
    if (count)
        memcpy(bytes, file->data + file->position, count);
    file->position += count;
    return (tmsize_t)count;
}

/* libtiff goes back to overwrite offsets, and may skip ahead, which leaves zeros. */
static tmsize_t on_write(thandle_t handle, void *bytes, tmsize_t count)
{
    rdz_tiff_file *file = handle;
    rdz_writer *output = file->output;
    size_t replaced = available(file, count);
    if (replaced)
        memcpy(output->data + file->position, bytes, replaced);
    while (output->size < file->position && !output->failed)
        rdz_put_uint(output, 0, 1);
    rdz_put_bytes(output, (uint8_t *)bytes + replaced, (size_t)count - replaced);
    file->data = output->data;
    file->size = output->size;
    file->position += (uint64_t)count;
    return output->failed ? -1 : count;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int whence)
{
    rdz_tiff_file *file = handle;
    if (whence == SEEK_CUR)
        offset += file->position;
    else if (whence == SEEK_END)
        offset += file->size;
    file->position = offset;
    return offset;
}

static int on_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

static toff_t on_size(thandle_t handle)
{
    return ((rdz_tiff_file *)handle)->size;
}

static int on_map(thandle_t handle, void **base, toff_t *size)
{
    const rdz_tiff_file *file = handle;
    *base = (void *)file->data;
    *size = file->size;
    return 1;
}

/* Both handlers return 1, which keeps libtiff from printing the message. */
static int on_error(TIFF *tiff, void *handle, const char *module, const char *format,
                    va_list arguments)
{
    (void)tiff;
    (void)module;
    rdz_tiff_file *file = handle;
    if (!file->complaint.cause[0])
        vsnprintf(file->complaint.cause, sizeof file->complaint.cause, format, arguments);
    if (file->decoding || errno == ENOMEM)
        file->damaged = true;
    return 1;
}

/* Whether libtiff goes on without a tag that changes what the pixels are. */
static bool drops_pixel_tag(const char *format, va_list arguments)
{
    static const char *const tags[] = {
        "\"Predictor\"",     "\"FillOrder\"", "\"PhotometricInterpretation\"",
        "\"Orientation\"",   "\"ColorMap\"",  "\"Group3Options\"",
        "\"Group4Options\"", "\"JPEGTables\""};
    char message[256];
    va_list copy;
    va_copy(copy, arguments);
    vsnprintf(message, sizeof message, format, copy);
    va_end(copy);
    for (size_t i = 0; i < RDZ_COUNT(tags); i++)
        if (strstr(message, tags[i]) && strstr(message, "ignored"))
            return true;
    return false;
}

/* libtiff only warns when it pads a broken row, or drops a tag that lies past the file's end or
 * that it has no memory for. Those warnings are taken for damage. But a codec's warnings before it
 * decodes, and all those of old-style JPEG, are only about dialects of the format. */
static int on_warning(TIFF *tiff, void *handle, const char *module, const char *format,
                      va_list arguments)
{
    rdz_tiff_file *file = handle;
    bool dialect = module && (strstr(module, "PreDecode") || strstr(module, "OJPEG"));
    bool about_pixels = file->decoding && !dialect;
    bool loses_tag = strstr(format, "IO error") || errno == ENOMEM;
    if (about_pixels || loses_tag || drops_pixel_tag(format, arguments)) {
        file->damaged = true;
        on_error(tiff, handle, module, format, arguments);
    }
    return 1;
}

TIFF *rdz_tiff_open(rdz_tiff_file *file)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return NULL;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, file);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, file);
    /* l writes the low byte first, c leaves the strips whole, and h reads no directory yet. */
    const char *mode = file->output ? "wl" : "rch";
    TIFF *tiff = TIFFClientOpenExt("TIFF", mode, file, on_read, on_write, on_seek, on_close,
                                   on_size, on_map, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

void rdz_tiff_order_bytes(void *samples, size_t size, unsigned depth)
{
    if (depth == 16 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        TIFFSwabArrayOfShort(samples, (tmsize_t)size / 2);
}
