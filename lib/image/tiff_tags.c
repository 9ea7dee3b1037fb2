/* A page's resolution and text as TIFF tags. */
#include "lib/base/integer.h"
#include "lib/image/text.h"
#include "lib/image/tiff_file.h"

#include <math.h>
#include <string.h>

/* PNG's keywords, where it has one. */
static const struct {
    uint32_t tag;
    const char *keyword;
} text_tags[] = {
    {TIFFTAG_IMAGEDESCRIPTION, "Description"},
    {TIFFTAG_DOCUMENTNAME, "Title"},
    {TIFFTAG_PAGENAME, "Page Name"},
    {TIFFTAG_ARTIST, "Author"},
    {TIFFTAG_COPYRIGHT, "Copyright"},
    {TIFFTAG_DATETIME, "Creation Time"},
    {TIFFTAG_SOFTWARE, "Software"},
    {TIFFTAG_MAKE, "Make"},
    {TIFFTAG_MODEL, "Source"},
    {TIFFTAG_HOSTCOMPUTER, "Host Computer"},
};

/* libtiff hands rationals over as floats. This is the shortest decimal that gives the float. */
static ridgez_ratio decimal_of(float value)
{
    double scale = 1;
    while ((float)(round(value * scale) / scale) != value && fmax(value, 1) * scale < 1e8)
        scale *= 10;
    return (ridgez_ratio){(uint32_t)round(value * scale), (uint32_t)scale};
}

static ridgez_resolution read_resolution(TIFF *tiff, bool transposed)
{
    float x = 0, y = 0;
    uint16_t unit = RESUNIT_INCH;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    if (y == 0)
        y = x;
    if (!(x > 1e-6F && x < 1e9F && y > 1e-6F && y < 1e9F))
        return (ridgez_resolution){0};
    ridgez_resolution found = {RIDGEZ_UNIT_ASPECT, decimal_of(transposed ? y : x),
                               decimal_of(transposed ? x : y)};
    if (unit != RESUNIT_NONE)
        found.unit = unit == RESUNIT_INCH ? RIDGEZ_UNIT_INCH : RIDGEZ_UNIT_CENTIMETRE;
    return found;
}

ridgez_status rdz_tiff_read_tags(TIFF *tiff, rdz_sink *sink)
{
    sink->page.resolution = read_resolution(tiff, sink->layout.transposed);
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < RDZ_COUNT(text_tags) && !status; i++) {
        const char *value = NULL;
        if (TIFFGetField(tiff, text_tags[i].tag, &value) && value && *value)
            status = rdz_sink_text(sink, text_tags[i].keyword, value, strlen(value));
    }
    return status;
}

static bool is_whole_ppi(double per_metre)
{
    return round(round(per_metre * 0.0254) / 0.0254) == per_metre;
}

static bool write_resolution(TIFF *tiff, const ridgez_resolution *resolution)
{
    if (!resolution->unit || !resolution->x.denominator || !resolution->y.denominator)
        return true;
    double x = (double)resolution->x.numerator / resolution->x.denominator;
    double y = (double)resolution->y.numerator / resolution->y.denominator;
    int unit = resolution->unit == RIDGEZ_UNIT_INCH ? RESUNIT_INCH : RESUNIT_CENTIMETER;
    if (resolution->unit == RIDGEZ_UNIT_ASPECT)
        unit = RESUNIT_NONE;
    if (resolution->unit == RIDGEZ_UNIT_METRE) {
        /* 19685 a metre is how PNG and BMP say 500 ppi. */
        bool inches = is_whole_ppi(x) && is_whole_ppi(y);
        x = inches ? round(x * 0.0254) : x / 100;
        y = inches ? round(y * 0.0254) : y / 100;
        unit = inches ? RESUNIT_INCH : RESUNIT_CENTIMETER;
    }
    return TIFFSetField(tiff, TIFFTAG_XRESOLUTION, x) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, y) &&
           TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, unit);
}

static size_t tag_index(const char *keyword)
{
    size_t index = RDZ_COUNT(text_tags) - 1;
    while (index > 0 && strcmp(keyword, text_tags[index].keyword) != 0)
        index--;
    return index;
}

/* Text that has no tag of its own becomes lines of the description. */
static bool write_text(TIFF *tiff, const ridgez_buffer *text, size_t index)
{
    rdz_writer lines = {0};
    for (rdz_text_entry entry = {0}; rdz_text_next(text, &entry);) {
        if (tag_index(entry.keyword) != index)
            continue;
        if (lines.size)
            rdz_put_uint(&lines, '\n', 1);
        if (index == 0 && !rdz_text_is_free(&entry)) {
            rdz_put_bytes(&lines, entry.keyword, strlen(entry.keyword));
            rdz_put_bytes(&lines, ": ", 2);
        }
        rdz_put_bytes(&lines, entry.value, strlen(entry.value));
    }
    rdz_put_uint(&lines, 0, 1);
    bool done =
        !lines.failed && (lines.size == 1 || TIFFSetField(tiff, text_tags[index].tag, lines.data));
    rdz_writer_free(&lines);
    return done;
}

bool rdz_tiff_write_tags(TIFF *tiff, const ridgez_image *page)
{
    for (size_t i = 0; i < RDZ_COUNT(text_tags); i++)
        if (!write_text(tiff, &page->text, i))
            return false;
    return write_resolution(tiff, &page->resolution);
}
