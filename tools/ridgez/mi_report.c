/* What `ridgez mi` prints. */
#include "tools/ridgez/mi_report.h"

#include "tools/common/text.h"

#define CAVEAT "h_x and h_x_given_y are upper bounds; mi, their difference, is an estimate"

static double per(double bits, double area)
{
    return area > 0 ? bits / area : 0;
}

static void sums_to_json(json_writer *json, const mutual_sums *sums, double mm2)
{
    double pixels = (double)sums->overlap_pixels, shared = sums->bits_alone - sums->bits_given;
    json_uint(json, "bytes_alone", sums->bytes_alone);
    json_uint(json, "bytes_given", sums->bytes_given);
    json_uint(json, "overlap_pixels", sums->overlap_pixels);
    json_real(json, "h_x", per(sums->bits_alone, pixels));
    json_real(json, "h_x_given_y", per(sums->bits_given, pixels));
    json_real(json, "mi", per(shared, pixels));
    json_real(json, "warp_bits", sums->warp_bits);
    json_real(json, "overlap_mm2", mm2);
    json_real(json, "h_x_per_mm2", per(sums->bits_alone, mm2));
    json_real(json, "h_x_given_y_per_mm2", per(sums->bits_given, mm2));
    json_real(json, "mi_per_mm2", per(shared, mm2));
}

static void print_row(const mutual_sums *sums, double mm2)
{
    double pixels = (double)sums->overlap_pixels, shared = sums->bits_alone - sums->bits_given;
    printf("%11llu %11llu %14llu %7.4f %11.4f %7.4f %7.1f %11.1f %7.2f  ",
           (unsigned long long)sums->bytes_alone, (unsigned long long)sums->bytes_given,
           (unsigned long long)sums->overlap_pixels, per(sums->bits_alone, pixels),
           per(sums->bits_given, pixels), per(shared, pixels), per(sums->bits_alone, mm2),
           per(sums->bits_given, mm2), per(shared, mm2));
}

static void begin(mi_report *report)
{
    if (!report->as_json) {
        printf("%38s %s %s\n", "", "------ bits per pixel -----", "------- bits per mm2 ------");
        puts("bytes_alone bytes_given overlap_pixels     h_x h_x_given_y      mi"
             "     h_x h_x_given_y      mi");
        return;
    }
    report->json = (json_writer){.stream = stdout};
    json_begin_object(&report->json, NULL);
    if (report->is_list)
        json_begin_array(&report->json, "pairs");
}

static void pair_to_json(mi_report *report, const char *x, const char *y, const mutual_sums *sums,
                         const print_scale *scale, double mm2)
{
    json_writer *json = &report->json;
    if (report->is_list)
        json_begin_object(json, NULL);
    json_string(json, "x", x);
    json_string(json, "y", y);
    json_bool(json, "aligned", sums->aligned);
    sums_to_json(json, sums, mm2);
    scale_to_json(json, scale);
    if (report->is_list)
        json_end_object(json);
}

void mi_report_pair(mi_report *report, const char *x, const char *y, const mutual_sums *sums,
                    const print_scale *scale)
{
    if (!report->total.pairs)
        begin(report);
    double mm2 = (double)sums->overlap_pixels / scale_pixels_per_mm2(scale);
    mutual_add(&report->total, sums);
    report->total_mm2 += mm2;
    report->assumed_pairs += scale->source == SCALE_ASSUMED;
    if (report->as_json) {
        pair_to_json(report, x, y, sums, scale, mm2);
        return;
    }
    print_row(sums, mm2);
    print_safely(stdout, x);
    fputs(" given ", stdout);
    print_safely(stdout, y);
    printf(", %s%s\n", scale_describe(scale).text, sums->aligned ? "" : ", not aligned");
}

void mi_report_end(mi_report *report)
{
    const mutual_sums *total = &report->total;
    json_writer *json = &report->json;
    if (!total->pairs)
        return;
    if (!report->as_json) {
        if (report->is_list) {
            print_row(total, report->total_mm2);
            printf("pooled: %llu of %llu pairs aligned\n", (unsigned long long)total->aligned,
                   (unsigned long long)total->pairs);
        }
        printf("At level %s. " CAVEAT ".\n", report->level);
        return;
    }
    if (report->is_list) {
        json_end_array(json);
        json_begin_object(json, "total");
        json_uint(json, "pairs", total->pairs);
        json_uint(json, "aligned_pairs", total->aligned);
        json_uint(json, "assumed_ppi_pairs", report->assumed_pairs);
        sums_to_json(json, total, report->total_mm2);
        json_end_object(json);
    }
    json_string(json, "level", report->level);
    json_string(json, "note", CAVEAT);
    json_end_object(json);
}
