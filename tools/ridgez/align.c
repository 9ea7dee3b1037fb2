/* ridgez align: finds the pose that takes print Y onto print X. */
#include "tools/common/destination.h"
#include "tools/common/json.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/save.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/pose.h"

#include <stdlib.h>

enum {
    CHANNELS = 4 /* of a colour page: red, green, blue and alpha */
};

/* Sets `binarized` if the print was grey. */
static bool analyse(const char *path, const image_settings *settings, ridgez_print **print,
                    bool *binarized)
{
    ridgez_image image = {0};
    bool done = load_print(path, settings, &image) &&
                check_status(path, ridgez_print_create(&image, print));
    *binarized = *binarized || image.binarized;
    ridgez_image_free(&image);
    return done;
}

/* Blue and orange, which the colour-blind tell apart too; ink in both is black. */
static void paint_overlay(const ridgez_bitmap *x, const ridgez_raster *warped_y, uint16_t *samples)
{
    /* By X's pixel, then for paper and for ink in Y. */
    static const uint8_t colours[2][2][CHANNELS] = {{{255, 255, 255, 255}, {255, 150, 30, 255}},
                                                    {{60, 150, 255, 255}, {0, 0, 0, 255}}};
    const uint16_t *grey = warped_y->samples;
    int full = warped_y->maxval;
    for (uint32_t row = 0; row < x->height; row++) {
        for (uint32_t column = 0; column < x->width; column++) {
            const uint8_t(*ends)[CHANNELS] = colours[ridgez_bitmap_get(x, column, row)];
            int ink = full - *grey++;
            for (int i = 0; i < CHANNELS; i++)
                *samples++ = (uint16_t)(ends[0][i] + (ends[1][i] - ends[0][i]) * ink / full);
        }
    }
}

static ridgez_status draw_overlay(const ridgez_print *x, const ridgez_print *y,
                                  const ridgez_alignment *alignment, ridgez_buffer *png)
{
    const ridgez_bitmap *frame = ridgez_print_bitmap(x);
    uint16_t *samples = calloc((size_t)frame->width * frame->height, CHANNELS * sizeof *samples);
    if (!samples)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_image warped, overlay = {.kind = RIDGEZ_KIND_COLOUR,
                                    .raster = {frame->width, frame->height, UINT8_MAX, samples}};
    ridgez_status status = ridgez_warp(x, y, alignment, &warped);
    if (!status) {
        paint_overlay(frame, &warped.raster, samples);
        status = ridgez_image_write(&overlay, RIDGEZ_FORMAT_PNG, NULL, png);
    }
    ridgez_image_free(&warped);
    free(samples);
    return status;
}

static bool save_overlay(const char *path, const output_rules *rules, const ridgez_print *x,
                         const ridgez_print *y, const ridgez_alignment *alignment)
{
    ridgez_buffer png = {0};
    bool saved = check_status(path, draw_overlay(x, y, alignment, &png)) &&
                 output_save(path, rules, png.data, png.size);
    ridgez_buffer_free(&png);
    return saved;
}

static void print_json(const ridgez_alignment *alignment, const image_settings *settings)
{
    json_writer json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "version", ridgez_version());
    binarizer_to_json(&json, settings);
    json_bool(&json, "aligned", alignment->aligned);
    json_real(&json, "score", alignment->score);
    json_string(&json, "reason", alignment->reason);
    json_bool(&json, "exact", alignment->aligned && alignment->rigid);
    pose_to_json(&json, alignment);
    json_end_object(&json);
}

static void print_text(const ridgez_alignment *alignment)
{
    const ridgez_pose *pose = &alignment->pose;
    const double *m = alignment->matrix;
    if (alignment->aligned)
        puts("aligned  yes");
    else
        printf("aligned  no: %s\n", alignment->reason);
    printf("score    %.2f (%d or more is aligned)\n", alignment->score, RIDGEZ_ALIGNED_SCORE);
    printf("scale    %.4f %.4f\n", pose->scale_x, pose->scale_y);
    printf("angle    %.2f degrees\n", pose_degrees(pose));
    printf("shift    %.2f %.2f\n", pose->shift_x, pose->shift_y);
    printf("matrix   %.6f,%.6f,%.3f,%.6f,%.6f,%.3f\n", m[0], m[1], m[2], m[3], m[4], m[5]);
    printf("negated  %s\n", alignment->negated ? "yes" : "no");
    printf("exact    %s\n", alignment->aligned && alignment->rigid ? "yes" : "no");
}

int align_command(int argc, char **argv)
{
    image_settings settings = {.binarize = true, .strip = true};
    output_rules rules = {0};
    const char *overlay = NULL;
    bool json = false;
    const option table[] = {
        OPTION_JSON(&json),
        OPTION_TEXT(0, "overlay", "OUT.png", &overlay,
                    "draw X in blue and the aligned Y in orange,\nwith black where both have ink"),
        OPTION_FORCE(&rules.force),
        PRINT_OPTIONS(&settings),
        OPTIONS_END,
    };
    char **paths = options_parse(argc, argv, table, 2, 2).names;
    ridgez_print *x = NULL, *y = NULL;
    ridgez_alignment alignment;
    bool binarized = false;
    bool done = (!overlay || prepare_picture(overlay, paths, &rules)) &&
                analyse(paths[0], &settings, &x, &binarized) &&
                analyse(paths[1], &settings, &y, &binarized) &&
                check_status(NULL, ridgez_align(x, y, NULL, &alignment)) &&
                (!overlay || save_overlay(overlay, &rules, x, y, &alignment));
    settings.binarize = binarized;
    if (done && json)
        print_json(&alignment, &settings);
    else if (done)
        print_text(&alignment);
    ridgez_print_free(x);
    ridgez_print_free(y);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
