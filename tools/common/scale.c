/* The resolution that a per-mm2 figure rests on. */
#include "tools/common/scale.h"

#include "tools/common/message.h"

#include <math.h>
#include <ridgez.h>

#define LOWEST_BELIEVED_PPI 99.5
#define MM_PER_INCH 25.4

static const char *const source_names[] = {"option", "tag", "assumed"};

print_scale scale_of(const char *name, const ridgez_image *page, const image_settings *settings)
{
    double x, y;
    if (ridgez_resolution_ppi(&settings->ppi, &x, &y))
        return (print_scale){x, y, SCALE_FROM_OPTION};
    if (ridgez_resolution_ppi(&page->resolution, &x, &y)) {
        if (fmin(x, y) >= LOWEST_BELIEVED_PPI)
            return (print_scale){x, y, SCALE_FROM_TAG};
        warning(name,
                "a tag of %.0f ppi is too low for a print; assuming %d ppi (set it with --ppi)",
                fmin(x, y), ASSUMED_PPI);
    }
    return (print_scale){ASSUMED_PPI, ASSUMED_PPI, SCALE_ASSUMED};
}

double scale_pixels_per_mm2(const print_scale *scale)
{
    return scale->x_ppi * scale->y_ppi / (MM_PER_INCH * MM_PER_INCH);
}

scale_phrase scale_describe(const print_scale *scale)
{
    scale_phrase phrase;
    const char *source = source_names[scale->source];
    if (scale->x_ppi == scale->y_ppi)
        snprintf(phrase.text, sizeof phrase.text, "%.4g ppi (%s)", scale->x_ppi, source);
    else
        snprintf(phrase.text, sizeof phrase.text, "%.4gx%.4g ppi (%s)", scale->x_ppi, scale->y_ppi,
                 source);
    return phrase;
}

void scale_to_json(json_writer *json, const print_scale *scale)
{
    json_real(json, "ppi_x", scale->x_ppi);
    json_real(json, "ppi_y", scale->y_ppi);
    json_string(json, "ppi_source", source_names[scale->source]);
}
