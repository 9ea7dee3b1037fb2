/* Converts between a page's resolution and text, and TIFF's tags for them. */
#include "lib/base/integer.h"
#include "lib/image/page_text.h"
#include "lib/image/tiff/libtiff.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define CREATION_TIME "Creation Time"

/* A tag gets the keyword that PNG has for the same thing, if there is one. */
static const struct {
    uint32_t tag;
    const char *keyword;
} text_tags[] = {
    {TIFFTAG_IMAGEDESCRIPTION, RDZ_DESCRIPTION_KEYWORD},
    {TIFFTAG_DOCUMENTNAME, "Title"},
    {TIFFTAG_PAGENAME, "Page Name"},
    {TIFFTAG_ARTIST, "Author"},
    {TIFFTAG_COPYRIGHT, "Copyright"},
    {TIFFTAG_DATETIME, CREATION_TIME},
    {TIFFTAG_SOFTWARE, "Software"},
    {TIFFTAG_MAKE, "Make"},
    {TIFFTAG_MODEL, "Source"},
    {TIFFTAG_HOSTCOMPUTER, "Host Computer"},
};

/* libtiff hands rationals over as floats. This is the shortest decimal that gives the float. */
static ridgez_ratio decimal_of(float value)
{
    const double max_term = 1e8; /* one more digit still fits in 32 bits */
    double scale = 1;
    while ((float)(round(value * scale) / scale) != value && fmax(value, 1) * scale < max_term)
        scale *= 10;
    return (ridgez_ratio){(uint32_t)round(value * scale), (uint32_t)scale};
}

/* False also for a NaN. */
static bool fits_a_ratio(float value)
{
    return value > 1e-6F && value < 1e9F;
}

static ridgez_resolution read_resolution(TIFF *tiff, bool transposed)
{
    float x = 0;
    float y = 0;
    uint16_t unit = RESUNIT_INCH;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    if (y == 0)
        y = x;
    if (!fits_a_ratio(x) || !fits_a_ratio(y))
        return (ridgez_resolution){0};
    ridgez_resolution found = {RIDGEZ_UNIT_ASPECT, decimal_of(transposed ? y : x),
                               decimal_of(transposed ? x : y)};
    if (unit != RESUNIT_NONE)
        found.unit = unit == RESUNIT_INCH ? RIDGEZ_UNIT_INCH : RIDGEZ_UNIT_CENTIMETRE;
    return found;
}

/* A tag may hold several strings, which become the lines of one value. */
static ridgez_status read_text(const rdz_tiff_field *field, const char *keyword, rdz_sink *sink)
{
    if (field->size != 1)
        return RIDGEZ_OK;
    ridgez_status status = RIDGEZ_OK;
    for (size_t at = 0; at < field->count && !status;) {
        const char *string = (const char *)field->values + at;
        size_t length = strnlen(string, (size_t)field->count - at);
        if (length) {
            status = rdz_sink_text(sink, keyword, string, length);
            keyword = NULL;
        }
        at += length + 1;
    }
    return status;
}

ridgez_status rdz_tiff_read_tags(const rdz_tiff_page *page, rdz_sink *sink)
{
    sink->page.resolution = read_resolution(page->tiff, page->layout.transposed);
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < RDZ_COUNT(text_tags) && !status; i++) {
        rdz_tiff_field field = rdz_tiff_find(page->index, page->directory, text_tags[i].tag);
        status = read_text(&field, text_tags[i].keyword, sink);
    }
    return status;
}

static double nearest_ppi(double per_metre)
{
    return round(per_metre * RDZ_METRES_PER_INCH);
}

/* Whether this is how PNG and BMP state a whole number of pixels an inch, as 19685 is for 500. */
static bool is_whole_ppi(double per_metre)
{
    return round(nearest_ppi(per_metre) / RDZ_METRES_PER_INCH) == per_metre;
}

static bool write_resolution(TIFF *tiff, const ridgez_resolution *resolution)
{
    if (!resolution->unit || !resolution->x.denominator || !resolution->y.denominator)
        return true;
    double x = (double)resolution->x.numerator / resolution->x.denominator;
    double y = (double)resolution->y.numerator / resolution->y.denominator;
    bool per_metre = resolution->unit == RIDGEZ_UNIT_METRE; /* which TIFF has no unit for */
    int unit = RESUNIT_CENTIMETER;
    if (resolution->unit == RIDGEZ_UNIT_ASPECT) {
        unit = RESUNIT_NONE;
    } else if (resolution->unit == RIDGEZ_UNIT_INCH) {
        unit = RESUNIT_INCH;
    } else if (per_metre && is_whole_ppi(x) && is_whole_ppi(y)) {
        unit = RESUNIT_INCH;
        x = nearest_ppi(x);
        y = nearest_ppi(y);
    } else if (per_metre) {
        x /= 100;
        y /= 100;
    }
    return TIFFSetField(tiff, TIFFTAG_XRESOLUTION, x) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, y) &&
           TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, unit);
}

#define DATE_TIME_FORM "%Y:%m:%d %H:%M:%S"

typedef struct {
    char text[sizeof "YYYY:MM:DD HH:MM:SS"];
} date_time;

/* The DateTime tag has one fixed form, and no zone. This converts to it from the forms that PNG and
 * XMP recommend. Any other form gives an empty text. */
static date_time date_time_of(const char *value)
{
    static const char *const forms[] = {DATE_TIME_FORM, "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
                                        "%a, %d %b %Y %H:%M:%S", "%d %b %Y %H:%M:%S"};
    date_time fixed;
    for (size_t i = 0; i < RDZ_COUNT(forms); i++) {
        struct tm parts = {0};
        if (!strptime(value, forms[i], &parts))
            continue;
        size_t length = strftime(fixed.text, sizeof fixed.text, DATE_TIME_FORM, &parts);
        if (length == sizeof fixed.text - 1)
            return fixed;
    }
    return (date_time){0};
}

/* Takes the first creation time that can be understood. */
static date_time find_date_time(const ridgez_buffer *text)
{
    date_time found = {0};
    for (rdz_text_entry entry = {0}; !*found.text && rdz_text_next(text, &entry);)
        if (strcmp(entry.keyword, CREATION_TIME) == 0)
            found = date_time_of(entry.value);
    return found;
}

/* Text that has no tag of its own, or that its tag would change, goes to the description. */
static uint32_t tag_of(const rdz_text_entry *entry, const date_time *date)
{
    if (strcmp(entry->keyword, CREATION_TIME) == 0 &&
        (!*date->text || strcmp(entry->value, date->text) != 0))
        return TIFFTAG_IMAGEDESCRIPTION;
    for (size_t i = 0; i < RDZ_COUNT(text_tags); i++)
        if (strcmp(entry->keyword, text_tags[i].keyword) == 0)
            return text_tags[i].tag;
    return TIFFTAG_IMAGEDESCRIPTION;
}

/* Writes one tag, with a line for each entry that belongs in it. */
static bool write_text(TIFF *tiff, const ridgez_buffer *text, const date_time *date, uint32_t tag)
{
    if (tag == TIFFTAG_DATETIME)
        return date->text[0] ? TIFFSetField(tiff, tag, date->text) : true;
    rdz_writer lines = {0};
    for (rdz_text_entry entry = {0}; rdz_text_next(text, &entry);) {
        if (tag_of(&entry, date) != tag)
            continue;
        if (lines.size)
            rdz_put_uint(&lines, '\n', 1);
        if (tag == TIFFTAG_IMAGEDESCRIPTION && rdz_text_needs_keyword(&entry)) {
            rdz_put_bytes(&lines, entry.keyword, strlen(entry.keyword));
            rdz_put_bytes(&lines, ": ", 2);
        }
        rdz_put_bytes(&lines, entry.value, strlen(entry.value));
    }
    bool empty = lines.size == 0;
    rdz_put_uint(&lines, 0, 1);
    bool done = !lines.failed;
    if (done && !empty)
        done = TIFFSetField(tiff, tag, lines.data);
    rdz_writer_free(&lines);
    return done;
}

bool rdz_tiff_write_tags(TIFF *tiff, const ridgez_image *page)
{
    date_time date = find_date_time(&page->text);
    for (size_t i = 0; i < RDZ_COUNT(text_tags); i++)
        if (!write_text(tiff, &page->text, &date, text_tags[i].tag))
            return false;
    return write_resolution(tiff, &page->resolution);
}
