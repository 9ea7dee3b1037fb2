/* What `ridgez entropy` prints. */
#include "tools/ridgez/entropy_report.h"

#include "tools/common/text.h"

#include <inttypes.h>
#include <math.h>

static bool same_scale(const print_scale *a, const print_scale *b)
{
    return a->x_ppi == b->x_ppi && a->y_ppi == b->y_ppi && a->source == b->source;
}

void tally_add(tally *sum, const tally *part)
{
    sum->scales_differ |=
        part->scales_differ || (sum->pages && !same_scale(&sum->scale, &part->scale));
    sum->scale = part->scale;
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

static double bits_per(const tally *sum, double amount)
{
    return amount > 0 ? 8 * (double)bytes_of(sum) / amount : NAN;
}

static void json_tally(json_writer *json, const tally *sum)
{
    double ideal_bits = sum->map_bits + sum->pixel_bits;
    json_uint(json, "pages", sum->pages);
    json_uint(json, "pixels", sum->pixels);
    json_uint(json, "finger_pixels", sum->finger_pixels);
    json_real(json, "finger_mm2", sum->finger_mm2);
    json_uint(json, "bytes", bytes_of(sum));
    json_uint(json, "header_bytes", sum->header_bytes);
    json_uint(json, "map_bytes", sum->map_bytes);
    json_uint(json, "pixel_bytes", sum->pixel_bytes);
    json_real(json, "bits_per_pixel", bits_per(sum, (double)sum->pixels));
    json_real(json, "bits_per_finger_pixel", bits_per(sum, (double)sum->finger_pixels));
    json_real(json, "bits_per_mm2", bits_per(sum, sum->finger_mm2));
    json_real(json, "ideal_bits", ideal_bits);
    json_real(json, "ideal_map_bits", sum->map_bits);
    json_real(json, "ideal_pixel_bits", sum->pixel_bits);
    json_real(json, "ideal_bits_per_pixel", sum->pixels ? ideal_bits / (double)sum->pixels : NAN);
    if (sum->pages && !sum->scales_differ) {
        scale_to_json(json, &sum->scale);
    } else {
        json_null(json, "ppi_x");
        json_null(json, "ppi_y");
        json_string(json, "ppi_source", sum->pages ? "mixed" : NULL);
    }
    json_uint(json, "pages_with_assumed_ppi", sum->assumed_pages);
}

static void print_rate(int width, int decimals, double rate)
{
    if (isnan(rate))
        printf(" %*s", width, "-");
    else
        printf(" %*.*f", width, decimals, rate);
}

static void print_row(const char *name, const tally *sum)
{
    printf("%9" PRIu64 " %6" PRIu64 " %6" PRIu64 " %9" PRIu64 " %11.1f", bytes_of(sum),
           sum->header_bytes, sum->map_bytes, sum->pixel_bytes,
           (sum->map_bits + sum->pixel_bits) / 8);
    print_rate(7, 4, bits_per(sum, (double)sum->pixels));
    print_rate(9, 4, bits_per(sum, (double)sum->finger_pixels));
    print_rate(7, 2, bits_per(sum, sum->finger_mm2));
    printf("  %-17s  ", sum->scales_differ ? "mixed" : scale_describe(&sum->scale).text);
    print_safely(stdout, name);
    putchar('\n');
}

static void print_heading(void)
{
    puts("  ------------------- bytes -------------------  ------- bits per ------\n"
         "   stream header    map    pixels       ideal   pixel finger px     mm2"
         "  resolution         file");
}

void entropy_report_begin(entropy_report *report)
{
    report->json.stream = stdout;
    if (report->as_json) {
        json_begin_object(&report->json, NULL);
        json_string(&report->json, "level", report->level);
        json_begin_array(&report->json, "files");
    }
}

void entropy_report_file(entropy_report *report, const char *path, const file_entropy *file)
{
    json_writer *json = &report->json;
    if (report->as_json) {
        json_begin_object(json, NULL);
        json_string(json, "file", path);
        json_uint(json, "width", file->width);
        json_uint(json, "height", file->height);
        json_uint(json, "map_block", file->map_block);
        json_tally(json, &file->sum);
        json_end_object(json);
    } else {
        if (report->files == 0)
            print_heading();
        print_row(input_name(path), &file->sum);
    }
    report->files++;
    tally_add(&report->total, &file->sum);
}

void entropy_report_end(entropy_report *report, size_t files_given)
{
    json_writer *json = &report->json;
    if (report->as_json) {
        json_end_array(json);
        json_begin_object(json, "total");
        json_uint(json, "files", report->files);
        json_uint(json, "failed", files_given - report->files);
        json_tally(json, &report->total);
        json_end_object(json);
        json_end_object(json);
    } else if (report->files) {
        if (files_given > 1)
            print_row("total", &report->total);
        printf("\nCoded %s%s.\n", report->level ? "at level " : "by the model file",
               report->level ? report->level : "");
        puts("The bits are an operational bound: those of whole streams, decoded and compared.\n"
             "Ideal is the sum of -log2 q over map and pixels. The mm2 are those of the finger.");
    }
}
