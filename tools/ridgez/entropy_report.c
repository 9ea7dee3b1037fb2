/* What `ridgez entropy` prints. */
#include "tools/ridgez/entropy.h"

#include "tools/common/collection.h"
#include "tools/common/message.h"
#include "tools/ridgez/measured.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BYTE_COLUMNS_WIDTH = 45 /* of the columns to the left of the rates */
};

typedef enum {
    BITS_PER_PIXEL,
    BITS_PER_FINGER_PIXEL,
    BITS_PER_MM2,
    IDEAL_BITS_PER_PIXEL,
    ENTROPY_RATES
} entropy_rate;

static const rate_row blank_rates = {
    .count = ENTROPY_RATES,
    .rates = {[BITS_PER_PIXEL] = {.key = "bits_per_pixel", .width = 7, .decimals = 4},
              [BITS_PER_FINGER_PIXEL] = {.key = "bits_per_finger_pixel", .width = 9, .decimals = 4},
              [BITS_PER_MM2] = {.key = "bits_per_mm2", .width = 7, .decimals = 2},
              [IDEAL_BITS_PER_PIXEL] = {.key = "ideal_bits_per_pixel"}}};

static bool same_scale(const print_scale *a, const print_scale *b)
{
    return a->x_ppi == b->x_ppi && a->y_ppi == b->y_ppi && a->source == b->source;
}

void tally_add(tally *sum, const tally *part)
{
    if (part->pages) {
        bool differs = sum->pages && !same_scale(&sum->scale, &part->scale);
        sum->scales_differ |= differs || part->scales_differ;
        sum->scale = part->scale;
    }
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
    sum->outside_bits += part->outside_bits;
    sum->map_bits += part->map_bits;
    sum->pixel_bits += part->pixel_bits;
}

static uint64_t bytes_of(const tally *sum)
{
    return sum->header_bytes + sum->map_bytes + sum->pixel_bytes;
}

static double ideal_bits_of(const tally *sum)
{
    return sum->map_bits + sum->pixel_bits;
}

static double numerator_of(const tally *sum, entropy_rate rate)
{
    double stream_bits = 8 * (double)bytes_of(sum);
    switch (rate) {
    case IDEAL_BITS_PER_PIXEL:
        return ideal_bits_of(sum);
    case BITS_PER_PIXEL:
        return stream_bits;
    default:
        return stream_bits - sum->outside_bits;
    }
}

static double denominator_of(const tally *sum, entropy_rate rate)
{
    switch (rate) {
    case BITS_PER_FINGER_PIXEL:
        return (double)sum->finger_pixels;
    case BITS_PER_MM2:
        return sum->finger_mm2;
    default:
        return (double)sum->pixels;
    }
}

/* The rates of the tallies together. The two arrays are scratch space, of `count` numbers each. */
static rate_row pooled_rates(const tally *sums, size_t count, double *numerators,
                             double *denominators)
{
    rate_row row = blank_rates;
    for (entropy_rate rate = 0; rate < ENTROPY_RATES; rate++) {
        for (size_t i = 0; i < count; i++) {
            numerators[i] = numerator_of(&sums[i], rate);
            denominators[i] = denominator_of(&sums[i], rate);
        }
        /* The library refuses only numbers that no tally can hold. */
        ridgez_interval_of_ratio(numerators, denominators, count, &row.rates[rate].figure);
    }
    return row;
}

static rate_row rates_of(const tally *sum)
{
    double numerator;
    double denominator;
    return pooled_rates(sum, 1, &numerator, &denominator);
}

static rate_row rates_over_fingers(entropy_report *report)
{
    return pooled_rates(report->fingers, report->prints->finger_count, report->numerators,
                        report->denominators);
}

static void tally_to_json(json_writer *json, const tally *sum)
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
    const rate_row rates = rates_of(sum);
    rates_to_json(json, &rates);
    json_real(json, "ideal_bits", ideal_bits_of(sum));
    json_real(json, "ideal_map_bits", sum->map_bits);
    json_real(json, "ideal_pixel_bits", sum->pixel_bits);
    json_real(json, "ideal_bits_outside_mask", sum->outside_bits);
    if (sum->pages && !sum->scales_differ) {
        scale_to_json(json, &sum->scale);
    } else {
        json_null(json, "ppi_x");
        json_null(json, "ppi_y");
        json_string(json, "ppi_source", sum->pages ? "mixed" : NULL);
    }
    json_uint(json, "pages_with_assumed_ppi", sum->assumed_pages);
}

static void print_resolution(const tally *sum)
{
    const scale_phrase scale = scale_describe(&sum->scale);
    const char *text = scale.text;
    if (!sum->pages)
        text = "-";
    else if (sum->scales_differ)
        text = "mixed";
    printf("  %-17s  ", text);
}

static void print_row(const char *name, const tally *sum)
{
    printf("%9" PRIu64 " %6" PRIu64 " %6" PRIu64 " %9" PRIu64 " %11.1f", bytes_of(sum),
           sum->header_bytes, sum->map_bytes, sum->pixel_bytes, ideal_bits_of(sum) / 8);
    const rate_row rates = rates_of(sum);
    rates_print(&rates);
    print_resolution(sum);
    print_safely(stdout, name);
    puts(sum->seen_files ? " (seen in training)" : "");
}

static bool has_given_map(const entropy_report *report)
{
    return report->coding->omap == RIDGEZ_OMAP_GIVEN;
}

static void print_heading(const entropy_report *report, const char *last_column)
{
    printf("  ------------------- bytes -------------------  %s\n"
           "   stream header    map    pixels       ideal   pixel finger px     mm2"
           "  resolution         %s\n",
           has_given_map(report) ? "--- H(X|O), bits per --" : "------- bits per ------",
           last_column);
}

bool entropy_report_begin(entropy_report *report)
{
    if (report->prints) {
        size_t count = report->prints->finger_count;
        report->fingers = calloc(count, sizeof *report->fingers);
        report->numerators = calloc(count, sizeof *report->numerators);
        report->denominators = calloc(count, sizeof *report->denominators);
        if (!report->fingers || !report->numerators || !report->denominators)
            return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    }
    report->json.stream = stdout;
    if (report->as_json) {
        json_begin_object(&report->json, NULL);
        method_to_json(&report->json, report->coding, false,
                       report->region->crop ? &report->region->seed : NULL);
        region_to_json(&report->json, report->region);
        json_string(&report->json, "quantity", has_given_map(report) ? "H(X|O)" : "H(X)");
        json_string(&report->json, "omap_file", report->coding->omap_path);
        json_begin_array(&report->json, "files");
    }
    return true;
}

void entropy_report_file(entropy_report *report, size_t index, const char *path,
                         const file_entropy *file)
{
    if (file->is_too_small) {
        report->too_small++;
        return;
    }
    json_writer *json = &report->json;
    size_t finger = report->prints ? report->prints->entries[index].finger_index : 0;
    if (report->as_json) {
        json_begin_object(json, NULL);
        json_string(json, "file", path);
        if (report->prints)
            json_string(json, "finger", report->prints->fingers[finger].label);
        json_uint(json, "width", file->width);
        json_uint(json, "height", file->height);
        square_to_json(json, file->crop);
        json_uint(json, "map_block", file->map_block);
        tally_to_json(json, &file->sum);
        json_end_object(json);
    } else if (!report->prints) {
        if (report->total.files == 0)
            print_heading(report, "file");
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
            tally_to_json(json, &report->fingers[i]);
            json_end_object(json);
        }
        json_end_array(json);
        grouping_to_json(json, prints);
    }
    json_begin_object(json, "total");
    json_uint(json, "files", total->files);
    json_uint(json, "failed", files_given - total->files - report->too_small);
    json_uint(json, "too_small_to_crop", report->too_small);
    json_uint(json, "files_seen_in_training", total->seen_files);
    bound_to_json(json, total->files, total->recognition);
    tally_to_json(json, total);
    if (prints) {
        json_uint(json, "fingers", prints->finger_count);
        const rate_row rates = rates_over_fingers(report);
        intervals_to_json(json, &rates);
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
    region_describe(report->region);
    if (total->outside_bits > 0)
        puts("Bits per finger pixel and per mm2 leave out the ideal length of the other pixels,\n"
             "so those two are estimates.");
    if (has_given_map(report))
        printf("The figures are of H(X|O), not H(X): the decoder is given %s\norientation map O, "
               "whose bits are not counted.\n",
               report->coding->omap_path ? "the supplied" : "each print's own");
    if (total->recognition == RIDGEZ_RECOGNISED)
        printf("This is not a bound: the model was trained on %" PRIu64 " of the %" PRIu64
               " files.\n",
               total->seen_files, total->files);
    else if (total->recognition == RIDGEZ_NOT_RECORDED)
        puts("This may not be a bound: the model file does not record all that it was trained on.");
    else
        puts("The files are not recognised as training prints, so this counts as an operational\n"
             "bound. A cropped or altered training print is not recognised either.");
    puts("The bits are those of whole streams, decoded and compared.");
    puts("The ideal length is the sum of -log2 q over the map and the pixels.\nBits per mm2 count "
         "only the finger's area.");
    if (total->grey_pages)
        printf("%" PRIu64 " of the %" PRIu64
               " pages are grey, and are measured with their greys; see --binarize.\n",
               total->grey_pages, total->pages);
}

static void print_fingers(entropy_report *report)
{
    const collection *prints = report->prints;
    print_heading(report, "finger");
    for (size_t i = 0; i < prints->finger_count; i++)
        print_row(prints->fingers[i].label, &report->fingers[i]);
    print_row("total", &report->total);
    const rate_row rates = rates_over_fingers(report);
    intervals_print(&rates, BYTE_COLUMNS_WIDTH, "");
}

void entropy_report_end(entropy_report *report, size_t files_given)
{
    if (report->as_json) {
        end_json(report, files_given);
        return;
    }
    if (!report->total.files)
        return;
    if (report->prints)
        print_fingers(report);
    else if (files_given > 1)
        print_row("total", &report->total);
    print_notes(report);
}

void entropy_report_free(entropy_report *report)
{
    free(report->fingers);
    free(report->numerators);
    free(report->denominators);
}
