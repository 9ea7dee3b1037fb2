/* ridgez info: what the headers of streams say. */
#include "tools/common/json.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/models.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double bits_per_pixel(const input_file *file, const ridgez_info *info)
{
    const uint64_t pixels = stream_pixels(info);
    return pixels ? 8.0 * (double)file->bytes.size / (double)pixels : NAN;
}

static void print_content(const ridgez_info *info)
{
    const bool is_only_bytes = info->content == RIDGEZ_CONTENT_BYTES && !info->wsq_images;
    if (info->content == RIDGEZ_CONTENT_IMAGE)
        printf("  holds       the image only%s\n",
               info->binarized ? "; its greys were discarded" : "");
    else
        printf("  holds       a file of %" PRIu64 " bytes, byte for byte%s\n", info->file_size,
               is_only_bytes ? ", not coded as an image" : "");
    if (info->wsq_images)
        printf("  WSQ         %" PRIu32 " %s of %" PRIu64 " pixels%s, recompressed\n",
               info->wsq_images, info->wsq_images == 1 ? "image" : "images", info->wsq_pixels,
               info->wsq_images == 1 ? "" : " in all");
}

static void print_resolution(const ridgez_resolution *resolution)
{
    double x, y;
    if (!ridgez_resolution_ppi(resolution, &x, &y))
        puts("  resolution  unknown");
    else if (x == y)
        printf("  resolution  %.5g ppi\n", x);
    else
        printf("  resolution  %.5g x %.5g ppi\n", x, y);
}

static void print_colour(const char *name, const uint16_t *colour, unsigned maxval)
{
    printf("  %-12sRGBA %u %u %u %u of %u\n", name, colour[0], colour[1], colour[2], colour[3],
           maxval);
}

static void print_pages(const ridgez_info *info)
{
    printf("  size        %" PRIu32 " x %" PRIu32 "\n", info->width, info->height);
    if (info->kind == RIDGEZ_KIND_GREY)
        printf("  pixels      grey, from 0 to %u%s%s\n", info->maxval,
               info->has_alpha ? ", with alpha" : "", info->has_tints ? ", tinted" : "");
    if (info->pages > 1)
        printf("  pages       %" PRIu32 ", with %" PRIu64 " pixels in all\n", info->pages,
               info->pixels);
    print_resolution(&info->resolution);
    if (info->palette.maxval) {
        print_colour("ink", info->palette.ink, info->palette.maxval);
        print_colour("paper", info->palette.paper, info->palette.maxval);
    }
    printf("  source      %s\n", info->format ? ridgez_format_name(info->format) : "unknown");
    if (info->text_bytes)
        printf("  text        %zu bytes\n", info->text_bytes);
}

static const char *method_name(const ridgez_binarizer *binarizer)
{
    static const char *const names[] = {[RIDGEZ_BINARIZE_LOCAL] = "local",
                                        [RIDGEZ_BINARIZE_RIDGE] = "ridge",
                                        [RIDGEZ_BINARIZE_OTSU] = "otsu"};
    return names[binarizer->method];
}

static void print_text(const input_file *file, const ridgez_info *info)
{
    print_safely(stdout, file->name);
    printf("\n  stream      %zu bytes, ", file->bytes.size);
    if (stream_pixels(info))
        printf("%.4f bit/pixel, ", bits_per_pixel(file, info));
    printf("format version %u\n", info->version);
    print_content(info);
    if (info->pages)
        print_pages(info);
    printf("  %-12s%s", info->has_level ? "level" : "model", info->model);
    if (info->model_checksum)
        printf(" with checksum %08" PRIx32 " (needs --model)", info->model_checksum);
    if (info->conditional)
        printf("\n  reference   a print with checksum %08" PRIx32 " (needs --given)",
               info->reference_checksum);
    if (info->needs_map)
        printf("\n  reference   an orientation map with checksum %08" PRIx32 " (needs --omap-file)",
               info->map_checksum);
    const ridgez_binarizer *binarizer = &info->binarizer;
    if (binarizer->scale)
        printf("\n  binarizer   %s%s%s, at scale %u/64, for a grey reference",
               method_name(binarizer), binarizer->no_mask ? ", no mask" : "",
               binarizer->invert ? ", inverted" : "", binarizer->scale);
    printf("\n  checksum    %08" PRIx32 "\n", info->checksum);
}

static void json_colour(json_writer *json, const char *key, const uint16_t *colour)
{
    json_begin_array(json, key);
    for (int channel = 0; channel < 4; channel++)
        json_uint(json, NULL, colour[channel]);
    json_end_array(json);
}

static void json_palette(json_writer *json, const ridgez_palette *palette)
{
    if (!palette->maxval) {
        json_null(json, "palette");
        return;
    }
    json_begin_object(json, "palette");
    json_uint(json, "maxval", palette->maxval);
    json_colour(json, "ink", palette->ink);
    json_colour(json, "paper", palette->paper);
    json_end_object(json);
}

static void json_binarizer(json_writer *json, const char *key, const ridgez_binarizer *binarizer)
{
    if (!binarizer->scale) {
        json_null(json, key);
        return;
    }
    json_begin_object(json, key);
    json_string(json, "method", method_name(binarizer));
    json_bool(json, "no_mask", binarizer->no_mask);
    json_bool(json, "invert", binarizer->invert);
    json_uint(json, "scale", binarizer->scale);
    json_end_object(json);
}

static void print_json(json_writer *json, const input_file *file, const ridgez_info *info)
{
    double ppi_x, ppi_y;
    if (!ridgez_resolution_ppi(&info->resolution, &ppi_x, &ppi_y))
        ppi_x = ppi_y = NAN;
    json_begin_object(json, NULL);
    json_string(json, "file", file->path);
    json_uint(json, "bytes", file->bytes.size);
    json_uint(json, "version", info->version);
    json_string(json, "content", content_name(info->content));
    json_real(json, "file_bytes", info->content ? (double)info->file_size : NAN);
    json_string(json, "kind", info->pages ? kind_name(info->kind) : NULL);
    json_real(json, "maxval", info->maxval ? (double)info->maxval : NAN);
    json_bool(json, "alpha", info->has_alpha);
    json_bool(json, "tinted", info->has_tints);
    json_bool(json, "binarized", info->binarized);
    json_uint(json, "width", info->width);
    json_uint(json, "height", info->height);
    json_uint(json, "pages", info->pages);
    json_uint(json, "pixels", info->pixels);
    json_uint(json, "wsq_images", info->wsq_images);
    json_uint(json, "wsq_pixels", info->wsq_pixels);
    json_real(json, "bits_per_pixel", bits_per_pixel(file, info));
    json_real(json, "ppi_x", ppi_x);
    json_real(json, "ppi_y", ppi_y);
    json_palette(json, &info->palette);
    json_string(json, "format", info->format ? ridgez_format_name(info->format) : NULL);
    json_uint(json, "text_bytes", info->text_bytes);
    json_string(json, "level", info->has_level ? ridgez_level_name(info->level) : NULL);
    json_string(json, "model", info->model);
    json_checksum(json, "model_checksum", info->model_checksum, info->model_checksum);
    json_bool(json, "conditional", info->conditional);
    json_checksum(json, "reference_checksum", info->conditional, info->reference_checksum);
    json_binarizer(json, "reference_binarizer", &info->binarizer);
    json_bool(json, "needs_map", info->needs_map);
    json_checksum(json, "map_checksum", info->needs_map, info->map_checksum);
    json_checksum(json, "checksum", true, info->checksum);
    json_end_object(json);
}

/* Prints text if there is no JSON writer. */
static bool show_stream(const char *path, uint64_t max_pixels, json_writer *json)
{
    input_file file;
    ridgez_info info;
    if (!read_stream(path, max_pixels, &file, &info))
        return false;
    if (json)
        print_json(json, &file, &info);
    else
        print_text(&file, &info);
    input_free(&file);
    return true;
}

int info_command(int argc, char **argv)
{
    bool as_json = false, done = true;
    image_settings limits = {0};
    const option table[] = {
        OPTION_JSON(&as_json),
        OPTION_UINT64(
            0, "max-pixels", "N", &limits.max_pixels, 1,
            "refuse a file that is larger than any stream of\nN pixels can be (default 256Mi)"),
        OPTIONS_END,
    };
    operands files = options_parse_inputs(argc, argv, table);
    json_writer json = {.stream = stdout};
    if (as_json) {
        json_begin_object(&json, NULL);
        json_begin_array(&json, "files");
    }
    for (size_t i = 0; i < files.count; i++)
        done &= show_stream(files.names[i], limits.max_pixels, as_json ? &json : NULL);
    if (as_json) {
        json_end_array(&json);
        json_end_object(&json);
    }
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
