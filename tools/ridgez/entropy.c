/* ridgez entropy: the size of streams that decode, as a bound on the entropy of prints. */
#include "lib/base/bitmap.h"
#include "lib/ridgez_print.h"
#include "tools/common/message.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/entropy_report.h"

#include <stdlib.h>

typedef struct {
    coder coding;
    operands files;
    entropy_report report;
} survey;

static bool add_page(const char *name, const ridgez_image *page, const image_settings *settings,
                     tally *sum)
{
    ridgez_bitmap area;
    if (!check_status(name, ridgez_finger_area(&page->bitmap, &area)))
        return false;
    tally part = {.pages = 1,
                  .pixels = rdz_bitmap_pixels(&page->bitmap),
                  .finger_pixels = ridgez_bitmap_count_ink(&area),
                  .scale = scale_of(name, page, settings)};
    part.finger_mm2 = (double)part.finger_pixels / scale_pixels_per_mm2(&part.scale);
    part.assumed_pages = part.scale.source == SCALE_ASSUMED;
    tally_add(sum, &part);
    ridgez_bitmap_free(&area);
    return true;
}

static bool measure_stream(const char *name, const ridgez_image *image,
                           const ridgez_options *options, file_entropy *file)
{
    ridgez_buffer stream;
    ridgez_cost cost;
    bool verified = encode_image(name, image, options, &stream) &&
                    verify_stream(name, &stream, options, image, &cost);
    ridgez_buffer_free(&stream);
    if (verified)
        *file = (file_entropy){.sum = {.header_bytes = cost.header_bytes,
                                       .map_bytes = cost.map_bytes,
                                       .pixel_bytes = cost.pixel_bytes,
                                       .map_bits = cost.map_bits,
                                       .pixel_bits = cost.pixel_bits},
                               .width = image->bitmap.width,
                               .height = image->bitmap.height,
                               .map_block = cost.map_block};
    return verified;
}

static bool measure_file(void *context, size_t index, void *result)
{
    const survey *run = context;
    const char *path = run->files.names[index], *name = input_name(path);
    file_entropy *file = result;
    ridgez_image image;
    bool done = load_image(path, &run->coding.images, &image) &&
                measure_stream(name, &image, &run->coding.options, file);
    for (const ridgez_image *page = &image; done && page; page = page->next)
        done = add_page(name, page, &run->coding.images, &file->sum);
    ridgez_image_free(&image);
    return done;
}

static bool print_file(void *context, size_t index, void *result)
{
    survey *run = context;
    entropy_report_file(&run->report, run->files.names[index], result);
    return true;
}

int entropy_command(int argc, char **argv)
{
    survey run = {.coding.images.strip = true};
    coder *coding = &run.coding;
    const option table[] = {
        OPTION_JSON(&run.report.as_json),
        OPTION_JOBS(&coding->threads),
        OPTION_LEVEL(&coding->level),
        OPTION_OMAP(&coding->omap),
        OPTION_MODEL(&coding->model_path),
        IMAGE_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    run.files = options_parse_inputs(argc, argv, table);
    coder_check_level(coding);
    run.report.level = coding->model_path ? NULL : level_name(coding->level);
    entropy_report_begin(&run.report);
    bool done = coder_run(coding, (job_list){.count = run.files.count,
                                             .label = "measuring",
                                             .context = &run,
                                             .result_size = sizeof(file_entropy),
                                             .work = measure_file,
                                             .finish = print_file});
    entropy_report_end(&run.report, run.files.count);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
