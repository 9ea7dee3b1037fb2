/* What `ridgez entropy` prints. */
#include "tools/ridgez/entropy_report.h"

#include "tools/common/grouping.h"
#include "tools/common/text.h"
#include "tools/ridgez/rates.h"

#include <inttypes.h>

static bool same_scale(const print_scale *a, const print_scale *b)
{
    return a->x_ppi == b->x_ppi && a->y_ppi == b->y_ppi && a->source == b->source;
}

void tally_add(tally *sum, const tally *part)
{
    sum->scales_differ |= part->scales_differ ||
                          (sum->pages && part->pages && !same_scale(&sum->scale, &part->scale));
    sum->scale = part->pages ? part->scale : sum->scale;
    sum->files += part->files;
    sum->seen_files += part->seen_files;
    sum->recognition = recognition_of_both(sum->recognition, part->recognition);
    sum->grey_pages += part->grey_pages;
    sum->assumed_pages += part->assumed_pages;
    sum->pages += part->pages;
    sum->pixels += part->pixels;
    sum->finger_pixels += part->finger_pixels;
    sum->finger_mm2 += part->finger_mm2;
    sum->header_bytes += part->header_bytes;
    sum->map_bytes += part->map_bytes;
    sum->pixel_bytes += part->pixel_bytes;
    sum->map_bits += part->map_bits;
    sum->pixel_bits += part->pixel_bits;
}

static uint64_t bytes_of(const tally *sum)
{
    return sum->header_bytes + sum->map_bytes + sum->pixel_bytes;
}

static const rate_column columns[] = {{"bits_per_pixel", 7, 4},
                                      {"bits_per_finger_pixel", 9, 4},
                                      {"bits_per_mm2", 7, 2},
                                      {"ideal_bits_per_pixel", 0, 0}};

static ratio_part part_of(const void *sums, size_t rate)
{
    const tally *sum = sums;
    double bits = 8 * (double)bytes_of(sum), pixels = (double)sum->pixels;
    const ratio_part parts[] = {{bits, pixels},
                                {bits, (double)sum->finger_pixels},
                                {bits, sum->finger_mm2},
                                {sum->map_bits + sum->pixel_bits, pixels}};
    return parts[rate];
}

static const rate_table rates = {columns, sizeof columns / sizeof *columns, sizeof(tally), part_of};

enum {
    BYTE_COLUMNS_WIDTH = 45
};

static void json_tally(json_writer *json, const tally *sum)
{
    json_bool(json, "seen_in_training", sum->seen_files);
    json_uint(json, "pages", sum->pages);
    json_uint(json, "grey_pages", sum->grey_pages);
    json_uint(json, "pixels", sum->pixels);
    json_uint(json, "finger_pixels", sum->finger_pixels);
    json_real(json, "finger_mm2", sum->finger_mm2);
    json_uint(json, "bytes", bytes_of(sum));
    json_uint(json, "header_bytes", sum->header_bytes);
    json_uint(json, "map_bytes", sum->map_bytes);
    json_uint(json, "pixel_bytes", sum->pixel_bytes);
    rates_to_json(json, &rates, sum);
    json_real(json, "ideal_bits", sum->map_bits + sum->pixel_bits);
    json_real(json, "ideal_map_bits", sum->map_bits);
    json_real(json, "ideal_pixel_bits", sum->pixel_bits);
    if (sum->pages && !sum->scales_differ) {
        scale_to_json(json, &sum->scale);
    } else {
        json_null(json, "ppi_x");
        json_null(json, "ppi_y");
        json_string(json, "ppi_source", sum->pages ? "mixed" : NULL);
    }
    json_uint(json, "pages_with_assumed_ppi", sum->assumed_pages);
}

static void print_row(const char *name, const tally *sum)
{
    printf("%9" PRIu64 " %6" PRIu64 " %6" PRIu64 " %9" PRIu64 " %11.1f", bytes_of(sum),
           sum->header_bytes, sum->map_bytes, sum->pixel_bytes,
           (sum->map_bits + sum->pixel_bits) / 8);
    rates_print(&rates, sum);
    printf("  %-17s  ", !sum->pages          ? "-"
                        : sum->scales_differ ? "mixed"
                                             : scale_describe(&sum->scale).text);
    print_safely(stdout, name);
    puts(sum->seen_files ? " (seen in training)" : "");
}

static void print_heading(const char *rows)
{
    printf("  ------------------- bytes -------------------  ------- bits per ------\n"
           "   stream header    map    pixels       ideal   pixel finger px     mm2"
           "  resolution         %s\n",
           rows);
}

void entropy_report_begin(entropy_report *report)
{
    report->json.stream = stdout;
    if (report->as_json) {
        json_begin_object(&report->json, NULL);
        method_to_json(&report->json, report->coding, false, NULL);
        json_begin_array(&report->json, "files");
    }
}

void entropy_report_file(entropy_report *report, size_t index, const char *path,
                         const file_entropy *file)
{
    json_writer *json = &report->json;
    size_t finger = report->prints ? report->prints->entries[index].finger_index : 0;
    if (report->as_json) {
        json_begin_object(json, NULL);
        json_string(json, "file", path);
        if (report->prints)
            json_string(json, "finger", report->prints->fingers[finger].label);
        json_uint(json, "width", file->width);
        json_uint(json, "height", file->height);
        json_uint(json, "map_block", file->map_block);
        json_tally(json, &file->sum);
        json_end_object(json);
    } else if (!report->prints) {
        if (report->total.files == 0)
            print_heading("file");
        print_row(input_name(path), &file->sum);
    }
    if (report->prints)
        tally_add(&report->fingers[finger], &file->sum);
    tally_add(&report->total, &file->sum);
}

static void end_json(entropy_report *report, size_t files_given)
{
    json_writer *json = &report->json;
    const collection *prints = report->prints;
    const tally *total = &report->total;
    json_end_array(json);
    if (prints) {
        json_begin_array(json, "fingers");
        for (size_t i = 0; i < prints->finger_count; i++) {
            json_begin_object(json, NULL);
            json_string(json, "finger", prints->fingers[i].label);
            json_uint(json, "files", report->fingers[i].files);
            json_tally(json, &report->fingers[i]);
            json_end_object(json);
        }
        json_end_array(json);
        grouping_to_json(json, prints);
    }
    json_begin_object(json, "total");
    json_uint(json, "files", total->files);
    json_uint(json, "failed", files_given - total->files);
    json_uint(json, "files_seen_in_training", total->seen_files);
    bound_to_json(json, total->files, total->recognition);
    json_tally(json, total);
    if (prints) {
        json_uint(json, "fingers", prints->finger_count);
        intervals_to_json(json, &rates, report->fingers, prints->finger_count);
    }
    json_end_object(json);
    json_end_object(json);
}

static void print_notes(const entropy_report *report)
{
    const tally *total = &report->total;
    putchar('\n');
    if (report->prints)
        grouping_print(stdout, report->prints);
    models_describe(&report->coding->models, report->coding->level, false);
    if (total->recognition == RIDGEZ_RECOGNISED)
        printf("This is no bound: the model was trained on %" PRIu64 " of the %" PRIu64 " files.\n",
               total->seen_files, total->files);
    else if (total->recognition == RIDGEZ_NOT_RECORDED)
        puts("This may be no bound: the model file does not record all that it was trained on.");
    else
        puts("The files are not recognised as training prints, so this counts as an operational\n"
             "bound. A cropped or altered training print is not recognised either.");
    puts("The bits are those of whole streams, decoded and compared.");
    puts("Ideal is the sum of -log2 q over map and pixels. The mm2 are those of the finger.");
    if (total->grey_pages)
        printf("%" PRIu64 " of the %" PRIu64
               " pages are grey, and their bits count the greys; see --binarize.\n",
               total->grey_pages, total->pages);
}

void entropy_report_end(entropy_report *report, size_t files_given)
{
    const collection *prints = report->prints;
    if (report->as_json) {
        end_json(report, files_given);
        return;
    }
    if (!report->total.files)
        return;
    if (prints)
        print_heading("finger");
    for (size_t i = 0; prints && i < prints->finger_count; i++)
        print_row(prints->fingers[i].label, &report->fingers[i]);
    if (prints || files_given > 1)
        print_row("total", &report->total);
    if (prints)
        intervals_print(&rates, report->fingers, prints->finger_count, BYTE_COLUMNS_WIDTH, "");
    print_notes(report);
}
