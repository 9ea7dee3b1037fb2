/* Loading images, with the options that bear on them. */
#include "tools/common/load.h"

#include "codec/ridgez_archive.h"
#include "lib/binarize/read.h"
#include "tools/common/message.h"

#include <math.h>
#include <stdlib.h>

#define FILE_BYTES_PER_PIXEL 8 /* of 16-bit RGBA */
#define MAX_PPI 100000

void parse_binarize(const option *spec, const char *value)
{
    image_settings *settings = spec->target;
    option method = *spec;
    method.target = &settings->method;
    parse_choice(&method, value);
    settings->binarize = true;
}

/* Exact to four decimals. */
static bool parse_ratio(const char *text, char **end, ridgez_ratio *ratio)
{
    double value = strtod(text, end);
    if (!(value >= 1 && value <= MAX_PPI))
        return false;
    *ratio = (ridgez_ratio){(uint32_t)lround(value * 10000), 10000};
    while (ratio->denominator > 1 && ratio->numerator % 10 == 0)
        *ratio = (ridgez_ratio){ratio->numerator / 10, ratio->denominator / 10};
    return true;
}

void parse_ppi(const option *spec, const char *value)
{
    ridgez_resolution ppi = {.unit = RIDGEZ_UNIT_INCH};
    char *end;
    /* strtod would take 0x1f4 for one number. */
    bool valid = value[0] != '0' && parse_ratio(value, &end, &ppi.x);
    ppi.y = ppi.x;
    if (valid && (*end == 'x' || *end == 'X'))
        valid = parse_ratio(end + 1, &end, &ppi.y);
    if (!valid || *end)
        usage_error("--ppi takes a number from 1 to %d, or two as in 500x1000, not '%s'", MAX_PPI,
                    value);
    *(ridgez_resolution *)spec->target = ppi;
}

void apply_image_settings(const image_settings *settings, ridgez_image *image)
{
    for (ridgez_image *page = image; page; page = page->next) {
        if (settings->ppi.unit)
            page->resolution = settings->ppi;
        if (settings->strip)
            ridgez_buffer_free(&page->text);
    }
}

bool read_image_file(const char *path, const image_settings *settings, input_file *file)
{
    return input_read(path, file_size_limit(settings->max_pixels, FILE_BYTES_PER_PIXEL), file);
}

bool parse_image(const input_file *file, const image_settings *settings, ridgez_image *image)
{
    rdz_remark remark = {0};
    rdz_binarize_method method =
        settings->binarize ? RDZ_BINARIZE_LOCAL + (unsigned)settings->method : RDZ_BINARIZE_NONE;
    ridgez_status status =
        rdz_image_read_binarized(file->bytes.data, file->bytes.size, settings->max_pixels, method,
                                 &settings->ppi, image, &remark);
    ridgez_info info;
    if (status == RIDGEZ_ERROR_FORMAT &&
        (ridgez_is_archive(file->bytes.data, file->bytes.size) ||
         ridgez_inspect(file->bytes.data, file->bytes.size, &info) == RIDGEZ_OK))
        return fail(file->name, "is already compressed by ridgez, and not an image");
    if (status != RIDGEZ_OK)
        return fail(file->name, "%s", *remark.text ? remark.text : ridgez_status_text(status));
    if (*remark.text)
        warning(file->name, "%s", remark.text);
    apply_image_settings(settings, image);
    return true;
}

bool load_image(const char *path, const image_settings *settings, ridgez_image *image)
{
    input_file file;
    *image = (ridgez_image){0};
    bool loaded = read_image_file(path, settings, &file) && parse_image(&file, settings, image);
    input_free(&file);
    return loaded;
}

bool load_print(const char *path, const image_settings *settings, ridgez_image *image)
{
    if (!load_image(path, settings, image))
        return false;
    if (!image->next)
        return true;
    ridgez_image_free(image);
    return fail(input_name(path), "has several pages, but a single print is needed here");
}
