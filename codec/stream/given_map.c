/* Checks a request that involves a given map, and reads that map for an encoder or a decoder. */
#include "codec/stream/given_map.h"

#include "codec/stream/reference.h"
#include "lib/base/bytes.h"
#include "lib/base/monitor.h"

#include <zlib.h>

static const ridgez_model *plain_model_file(const ridgez_options *options)
{
    if (options->model && !ridgez_model_is_channel(options->model))
        return options->model;
    return ridgez_model_is_channel(options->second_model) ? NULL : options->second_model;
}

/* NULL if the map can be used. */
static const char *find_conflict(const ridgez_image *image, const ridgez_options *options)
{
    if (options->omap == RIDGEZ_OMAP_CODED || options->omap == RIDGEZ_OMAP_NONE)
        return "an orientation map was given, but the options ask for a coded one or for none";
    if (rdz_has_reference(options))
        return "a print cannot be coded by both a reference and a given orientation map";
    if (options->given_map->lossy)
        return "the orientation map comes from a lossy decoder, whose pixels may differ between "
               "versions; convert it first, and keep that file";
    if (options->given_map->next)
        return "the orientation map has several pages, but must have one";
    if (image->next)
        return "has several pages, but a given orientation map codes a single print";
    return NULL;
}

ridgez_status rdz_given_map_check(const ridgez_image *image, const ridgez_options *options)
{
    const ridgez_monitor *monitor = options->monitor;
    const ridgez_model *model = plain_model_file(options);
    if (!options->given_map) {
        if (options->omap == RIDGEZ_OMAP_GIVEN || (image && ridgez_model_needs_map(model)))
            return rdz_report(monitor, RIDGEZ_ERROR_NEED_REFERENCE,
                              "missing reference: no orientation map was given to code by");
        return RIDGEZ_OK;
    }
    if (!image || image->kind != RIDGEZ_KIND_BILEVEL)
        return rdz_report(monitor, RIDGEZ_ERROR_NOT_BILEVEL,
                          "a given orientation map codes only the pixels of a bi-level print");
    const char *conflict = find_conflict(image, options);
    if (conflict)
        return rdz_report(monitor, RIDGEZ_ERROR_ARGUMENT, "%s", conflict);
    if (model && !ridgez_model_needs_map(model))
        return rdz_report(monitor, RIDGEZ_ERROR_WRONG_MODEL,
                          "wrong model: it was not trained to read a given orientation map");
    return RIDGEZ_OK;
}

/* It is of the cells and not of their image, so the map may be kept in any form that gives them. */
static uint32_t checksum_of(const rdz_omap *map)
{
    return (uint32_t)crc32_z(0, map->angles, (size_t)map->columns * (size_t)map->rows);
}

static ridgez_status read_map(const ridgez_image *page, const ridgez_options *options,
                              rdz_omap *map)
{
    return rdz_omap_from_image(map, options->given_map, page->bitmap.width, page->bitmap.height,
                               options->monitor);
}

ridgez_status rdz_given_map_for_encoding(const ridgez_image *page, const ridgez_options *options,
                                         rdz_omap *map, rdz_map_part *part)
{
    ridgez_status status = read_map(page, options, map);
    if (status)
        return status;
    *part = (rdz_map_part){.present = true, .checksum = checksum_of(map)};
    return rdz_omap_warn_of_misfit(map, &page->bitmap, options->monitor);
}

ridgez_status rdz_given_map_for_decoding(const ridgez_image *page, const ridgez_options *options,
                                         const rdz_map_part *part, rdz_omap *map)
{
    *map = (rdz_omap){0};
    if (!options->given_map)
        return rdz_report(options->monitor, RIDGEZ_ERROR_NEED_REFERENCE,
                          "missing reference: the stream was coded by an orientation map");
    ridgez_status status = read_map(page, options, map);
    if (!status && !rdz_checksum_matches(checksum_of(map), part->checksum))
        return rdz_report(options->monitor, RIDGEZ_ERROR_WRONG_REFERENCE,
                          "wrong reference: the stream was coded by a different orientation map");
    return status;
}
