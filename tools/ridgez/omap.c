/* ridgez omap: writes the orientation map of prints, draws it on a print, and lists minutiae. */
#include "tools/ridgez/omap.h"

#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/json.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/ridgez/commands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    operands inputs;
    image_settings image;
    bool writes_maps;
    destination where;
    ridgez_format format;
    const char *overlay;
    output_rules overlay_rules;
    bool as_json;
    json_writer json;
} request;

/* What is kept of a print until its turn in the JSON. */
typedef struct {
    uint32_t width, height;
    bool binarized;
    ridgez_minutia_list minutiae;
} findings;

/* a.tif gives a.omap.png, and the third image of a.an2 gives a.3.omap.png. */
static char *name_of_map(const char *path, size_t picked, ridgez_format format)
{
    char *renamed = path_for_format(rdz_path_base(path), format);
    if (!renamed)
        return NULL;
    const char *extension = path_extension(renamed);
    const int stem = (int)(extension - renamed);
    char *name = picked ? format_text("%.*s.%zu.omap%s", stem, renamed, picked, extension)
                        : format_text("%.*s.omap%s", stem, renamed, extension);
    free(renamed);
    return name;
}

static bool save_map(const request *asked, const input_file *input, size_t picked,
                     const ridgez_image *map)
{
    char *name = name_of_map(input->path, picked, asked->format);
    const size_t replaced = strlen(rdz_path_base(input->path));
    output_plan plan = {0};
    bool saved = name && destination_plan(&asked->where, input, replaced, name, &plan) &&
                 save_image(plan.path, &plan.rules, map, asked->format);
    if (saved)
        detail(input->name, "%ux%u cells of %d pixels, in %s", map->raster.width,
               map->raster.height, RIDGEZ_OMAP_CELL, output_name(plan.path, &plan.rules));
    free(plan.path);
    free(name);
    return saved;
}

static bool find_minutiae(const char *name, const ridgez_image *page, ridgez_minutia_list *list)
{
    ridgez_print *print;
    ridgez_status status = ridgez_print_create(page, &print);
    if (!status)
        status = ridgez_print_minutiae(print, list);
    ridgez_print_free(print);
    return check_status(name, status);
}

static bool save_overlay(const request *asked, const ridgez_image *page, const ridgez_image *map,
                         const ridgez_minutia_list *minutiae)
{
    ridgez_image picture;
    ridgez_status status = draw_flow_overlay(&page->bitmap, &map->raster, minutiae, &picture);
    bool saved = check_status(asked->overlay, status) &&
                 save_image(asked->overlay, &asked->overlay_rules, &picture, RIDGEZ_FORMAT_PNG);
    ridgez_image_free(&picture);
    return saved;
}

static bool examine_print(const request *asked, const input_file *input, size_t picked,
                          const ridgez_image *page, findings *found)
{
    *found = (findings){
        .width = page->bitmap.width, .height = page->bitmap.height, .binarized = page->binarized};
    ridgez_image map;
    bool done = check_status(input->name, ridgez_omap_make(&page->bitmap, &map));
    if (done && (asked->as_json || asked->overlay))
        done = find_minutiae(input->name, page, &found->minutiae);
    if (done && asked->writes_maps)
        done = save_map(asked, input, picked, &map);
    if (done && asked->overlay)
        done = save_overlay(asked, page, &map, &found->minutiae);
    if (!done || !asked->as_json)
        ridgez_minutia_list_free(&found->minutiae);
    ridgez_image_free(&map);
    return done;
}

static bool examine_file(void *context, size_t index, void *result)
{
    const request *asked = context;
    const char *operand = asked->inputs.names[index];
    size_t length;
    const size_t picked = picked_page(operand, &length);
    char *path = format_text("%.*s", (int)length, operand);
    input_file input = {0};
    ridgez_image page = {0};
    bool done = path && read_image_file(path, &asked->image, &input) &&
                parse_print(&input, &asked->image, picked, &page) &&
                examine_print(asked, &input, picked, &page, result);
    ridgez_image_free(&page);
    input_free(&input);
    free(path);
    return done;
}

static void minutia_to_json(json_writer *json, const ridgez_minutia *minutia)
{
    json_begin_object(json, NULL);
    json_real(json, "x", minutia->x);
    json_real(json, "y", minutia->y);
    json_real(json, "angle", minutia->angle * 180 / M_PI);
    json_string(json, "type", minutia->bifurcation ? "bifurcation" : "ending");
    json_real(json, "quality", minutia->quality);
    json_end_object(json);
}

static bool list_minutiae(void *context, size_t index, void *result)
{
    request *asked = context;
    findings *found = result;
    json_writer *json = &asked->json;
    image_settings applied = asked->image;
    applied.binarize = found->binarized;
    json_begin_object(json, NULL);
    json_string(json, "file", asked->inputs.names[index]);
    json_uint(json, "width", found->width);
    json_uint(json, "height", found->height);
    binarizer_to_json(json, &applied);
    json_begin_array(json, "minutiae");
    for (size_t i = 0; i < found->minutiae.count; i++)
        minutia_to_json(json, &found->minutiae.minutiae[i]);
    json_end_array(json);
    json_end_object(json);
    ridgez_minutia_list_free(&found->minutiae);
    return true;
}

/* Someone who only looks at a print does not expect a file beside it. */
static void settle_outputs(request *asked)
{
    const destination *where = &asked->where;
    const bool names_output = where->file || where->folder || where->to_stdout;
    asked->writes_maps = names_output || !(asked->as_json || asked->overlay);
    if (asked->overlay && asked->inputs.count > 1)
        usage_error("--overlay takes one print");
    if (asked->format && !asked->writes_maps)
        usage_error("--format is for the map; say with -o or --out-dir where that goes");
    if (asked->as_json && (where->to_stdout || (where->file && path_is_standard(where->file))))
        usage_error("--json and the map cannot both go to standard output; use -o");
    if (!asked->format) {
        check_image_name(where->file);
        const ridgez_image usual = {.format = RIDGEZ_FORMAT_PNG};
        asked->format = format_for_path(where->file ? where->file : "", &usual);
    }
    if (asked->format == RIDGEZ_FORMAT_PBM || asked->format == RIDGEZ_FORMAT_PLAIN_PBM)
        usage_error("a map has greys, which a PBM cannot hold");
}

static bool prepare_overlay(request *asked)
{
    if (!asked->overlay)
        return true;
    char *const print[] = {asked->inputs.names[0], asked->inputs.names[0]};
    asked->overlay_rules.force = asked->where.force;
    return prepare_picture(asked->overlay, print, &asked->overlay_rules);
}

static bool examine_files(request *asked, int threads)
{
    json_writer *json = &asked->json;
    if (asked->as_json) {
        json_begin_object(json, NULL);
        json_string(json, "version", ridgez_version());
        json_begin_array(json, "files");
    }
    bool done = jobs_run(&(job_list){.count = asked->inputs.count,
                                     .threads = threads,
                                     .label = "mapping",
                                     .context = asked,
                                     .result_size = sizeof(findings),
                                     .work = examine_file,
                                     .finish = asked->as_json ? list_minutiae : NULL});
    if (asked->as_json) {
        json_end_array(json);
        json_end_object(json);
    }
    return done;
}

int omap_command(int argc, char **argv)
{
    request asked = {.image = {.binarize = true, .strip = true}, .json.stream = stdout};
    int threads = 0;
    const option table[] = {
        DESTINATION_OPTIONS(&asked.where),
        OPTION_FORMAT(&asked.format),
        OPTION_TEXT(0, "overlay", "OUT.png", &asked.overlay,
                    "draw the flow and the minutiae on the print"),
        OPTION_FLAG(0, "json", &asked.as_json,
                    "list the minutiae; with this or --overlay, a map\nis written only if you say "
                    "where"),
        OPTION_JOBS(&threads),
        PRINT_OPTIONS(&asked.image),
        OPTIONS_END,
    };
    asked.inputs = options_parse_inputs(argc, argv, table);
    settle_outputs(&asked);
    bool done = prepare_overlay(&asked) && destination_prepare(&asked.where, asked.inputs) &&
                examine_files(&asked, threads);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
