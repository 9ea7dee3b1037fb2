/* The resolution that a per-mm2 figure rests on. Whoever prints the figure states this beside it.
 */
#ifndef TOOLS_SCALE_H
#define TOOLS_SCALE_H

#include "tools/common/json.h"
#include "tools/common/load.h"

#define ASSUMED_PPI 500

typedef enum {
    SCALE_FROM_OPTION,
    SCALE_FROM_TAG,
    SCALE_ASSUMED
} scale_source;

typedef struct {
    double x_ppi, y_ppi;
    scale_source source;
} print_scale;

/* --ppi, else the page's tag, else ASSUMED_PPI. A tag under 100 ppi, such as 72 or 96, is some
 * program's default and no sensor's: it is ignored, with a warning that names the file. */
print_scale scale_of(const char *name, const ridgez_image *page, const image_settings *settings);

double scale_pixels_per_mm2(const print_scale *scale);

/* "500 ppi (assumed)", "500x1000 ppi (tag)" and the like. */
typedef struct {
    char text[80];
} scale_phrase;
scale_phrase scale_describe(const print_scale *scale);

/* Adds ppi_x, ppi_y and ppi_source: "option", "tag" or "assumed". */
void scale_to_json(json_writer *json, const print_scale *scale);

#endif
