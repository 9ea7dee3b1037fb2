/* ridgez align: finds the pose that takes print Y onto print X. */
#include "lib/align/align.h"
#include "lib/base/bitmap.h"
#include "lib/ridgez_image.h"
#include "tools/common/destination.h"
#include "tools/common/json.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/save.h"
#include "tools/ridgez/commands.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    ridgez_image image;
    ridgez_print *print;
} operand;

static bool load_operand(const char *path, const image_settings *settings, operand *loaded)
{
    return load_print(path, settings, &loaded->image) &&
           check_status(path, ridgez_print_create(&loaded->image, &loaded->print));
}

static void free_operand(operand *loaded)
{
    ridgez_image_free(&loaded->image);
    ridgez_print_free(loaded->print);
}

/* Blue and orange, which the colour-blind tell apart too; ink in both is black. */
static void paint_overlay(const ridgez_bitmap *x, const uint8_t *warped_y, uint16_t *rgb)
{
    static const uint8_t colours[2][2][3] = {{{255, 255, 255}, {255, 150, 30}},
                                             {{60, 150, 255}, {0, 0, 0}}};
    for (uint32_t row = 0; row < x->height; row++) {
        for (uint32_t column = 0; column < x->width; column++) {
            const uint8_t(*ends)[3] = colours[ridgez_bitmap_get(x, column, row)];
            int ink = *warped_y++;
            for (int i = 0; i < 3; i++)
                *rgb++ = (uint8_t)(ends[0][i] + (ends[1][i] - ends[0][i]) * ink / RDZ_WARP_INK);
            *rgb++ = 255;
        }
    }
}

static ridgez_status draw_overlay(const operand *x, const operand *y,
                                  const ridgez_alignment *alignment, ridgez_buffer *png)
{
    const ridgez_bitmap *frame = &x->image.bitmap;
    size_t pixels = (size_t)rdz_bitmap_pixels(frame);
    uint8_t *warped = calloc(pixels, 10);
    if (!warped)
        return RIDGEZ_ERROR_MEMORY;
    rdz_warp warp;
    ridgez_status status = rdz_alignment_warp(x->print, y->print, alignment, &warp);
    if (!status)
        status = rdz_warp_apply(&warp, &y->image.bitmap, frame->width, frame->height, warped,
                                frame->width);
    if (!status) {
        ridgez_image picture = {
            .kind = RIDGEZ_KIND_COLOUR,
            .raster = {frame->width, frame->height, 255, (uint16_t *)warped + pixels}};
        paint_overlay(frame, warped, picture.raster.samples);
        status = ridgez_image_write(&picture, RIDGEZ_FORMAT_PNG, NULL, png);
    }
    free(warped);
    return status;
}

static bool save_overlay(const char *path, const output_rules *rules, const operand *x,
                         const operand *y, const ridgez_alignment *alignment)
{
    ridgez_buffer png = {0};
    bool saved = check_status(path, draw_overlay(x, y, alignment, &png)) &&
                 output_save(path, rules, png.data, png.size);
    ridgez_buffer_free(&png);
    return saved;
}

static double degrees(double radians)
{
    return radians * 180 / M_PI;
}

static void print_json(const ridgez_alignment *alignment)
{
    json_writer json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_bool(&json, "aligned", alignment->aligned);
    json_real(&json, "score", alignment->score);
    json_string(&json, "reason", alignment->reason);
    json_real(&json, "angle", degrees(alignment->pose.angle));
    json_real(&json, "scale_x", alignment->pose.scale_x);
    json_real(&json, "scale_y", alignment->pose.scale_y);
    json_real(&json, "shift_x", alignment->pose.shift_x);
    json_real(&json, "shift_y", alignment->pose.shift_y);
    json_begin_array(&json, "matrix");
    for (int i = 0; i < 6; i++)
        json_real(&json, NULL, alignment->matrix[i]);
    json_end_array(&json);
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
    printf("score    %.2f (aligned from %d)\n", alignment->score, RIDGEZ_ALIGNED_SCORE);
    printf("scale    %.4f %.4f\n", pose->scale_x, pose->scale_y);
    printf("angle    %.2f degrees\n", degrees(pose->angle));
    printf("shift    %.2f %.2f\n", pose->shift_x, pose->shift_y);
    printf("matrix   %.6f,%.6f,%.3f,%.6f,%.6f,%.3f\n", m[0], m[1], m[2], m[3], m[4], m[5]);
}

int align_command(int argc, char **argv)
{
    image_settings settings = {.strip = true};
    output_rules rules = {0};
    const char *overlay = NULL;
    bool json = false;
    const option table[] = {
        OPTION_JSON(&json),
        OPTION_TEXT(0, "overlay", "OUT.png", &overlay,
                    "draw X in blue, Y fitted onto it in orange,\nand ink in both in black"),
        OPTION_FORCE(&rules.force),
        OPTION_BINARIZE(&settings),
        OPTION_PPI(&settings),
        OPTION_MAX_PIXELS(&settings),
        OPTIONS_END,
    };
    char **paths = options_parse(argc, argv, table, 2, 2).names;
    operand x = {0}, y = {0};
    ridgez_alignment alignment;
    bool done = (!overlay || prepare_picture(overlay, paths, &rules)) &&
                load_operand(paths[0], &settings, &x) && load_operand(paths[1], &settings, &y) &&
                check_status(NULL, ridgez_align(x.print, y.print, NULL, &alignment)) &&
                (!overlay || save_overlay(overlay, &rules, &x, &y, &alignment));
    if (done)
        (json ? print_json : print_text)(&alignment);
    free_operand(&x);
    free_operand(&y);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
