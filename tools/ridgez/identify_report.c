/* What `ridgez identify` prints. ridgez-measure(1) describes the keys of its JSON. */
#include "tools/ridgez/identify.h"
#include "tools/ridgez/measured.h"
#include "tools/ridgez/pose.h"

#include <math.h>

void identify_report_begin(identify_report *report)
{
    if (!report->as_json)
        return;
    const ridgez_identify_options *options = report->options;
    const ridgez_pose limit = {.angle = options->limits_angle ? options->max_angle : M_PI};
    json_writer *json = &report->json;
    json->stream = stdout;
    json_begin_object(json, NULL);
    json_string(json, "gallery", report->gallery_path);
    json_uint(json, "gallery_prints", report->gallery_count);
    json_real(json, "threshold", ridgez_identify_threshold(report->gallery_count));
    json_real(json, "max_angle", pose_degrees(&limit));
    json_begin_array(json, "probes");
}

static void write_probe(json_writer *json, const char *name, const ridgez_identification *found)
{
    json_begin_object(json, NULL);
    json_string(json, "file", name);
    square_to_json(json, found->crop);
    json_string(json, "reason", found->reason);
    json_begin_array(json, "matches");
    for (size_t i = 0; i < found->count; i++) {
        const ridgez_match *match = &found->matches[i];
        json_begin_object(json, NULL);
        json_string(json, "name", match->name);
        json_bool(json, "accepted", match->accepted);
        json_real(json, "score", match->score);
        json_real(json, "bits", match->bits);
        json_real(json, "warp_bits", match->warp_bits);
        json_begin_object(json, "pose");
        pose_to_json(json, &match->alignment);
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void print_probe(const char *name, const ridgez_identification *found)
{
    print_safely(stdout, name);
    square_print(found->crop);
    if (found->reason) {
        printf(": no match, since %s\n\n", found->reason);
        return;
    }
    puts(":\n  rank accepted   score     bits   angle  shift_x  shift_y  name");
    for (size_t i = 0; i < found->count; i++) {
        const ridgez_match *match = &found->matches[i];
        const ridgez_pose *pose = &match->alignment.pose;
        printf("%6zu %-8s %7.2f %8.1f %7.1f %8.1f %8.1f  ", i + 1, match->accepted ? "yes" : "no",
               match->score, match->bits, pose_degrees(pose), pose->shift_x, pose->shift_y);
        print_safely(stdout, match->name);
        puts(match->alignment.negated ? " (negated)" : "");
    }
    putchar('\n');
}

void identify_report_probe(identify_report *report, const char *name,
                           const ridgez_identification *found)
{
    if (report->as_json)
        write_probe(&report->json, name, found);
    else
        print_probe(name, found);
    report->probes++;
}

void identify_report_end(identify_report *report)
{
    if (report->as_json) {
        json_end_array(&report->json);
        const int seed = (int)report->options->seed;
        coder used = *report->coding;
        used.images.binarize = report->has_greys;
        method_to_json(&report->json, &used, true, report->options->crop ? &seed : NULL);
        json_end_object(&report->json);
        return;
    }
    if (!report->probes)
        return;
    size_t count = report->gallery_count;
    printf("The gallery has %zu print%s, so a match is accepted from a score of %.2f.\n", count,
           count == 1 ? "" : "s", ridgez_identify_threshold(count));
    puts("The bits are those that a print saves in coding the probe, after paying for the pose.");
    models_describe(&report->coding->models, report->coding->level, true);
}
