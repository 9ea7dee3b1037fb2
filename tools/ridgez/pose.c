/* A pose on the command line. */
#include "tools/ridgez/pose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MATRIX_TERMS = 6
};

/* Reads the matrix that `ridgez align` prints, as text or as JSON. */
static bool read_matrix(const char *text, double matrix[MATRIX_TERMS])
{
    static const char separators[] = "[], \t\r\n";
    for (int i = 0; i < MATRIX_TERMS; i++) {
        text += strspn(text, separators);
        char *end;
        matrix[i] = strtod(text, &end);
        if (end == text || !isfinite(matrix[i]))
            return false;
        text = end;
    }
    text += strspn(text, separators);
    return *text == '\0';
}

void parse_pose(const option *spec, const char *value)
{
    double matrix[MATRIX_TERMS] = {1, 0, 0, 0, 1, 0};
    if (strcmp(value, "identity") != 0 && !read_matrix(value, matrix))
        usage_error("--pose takes identity or six numbers a,b,c,d,e,f, not '%s'", value);
    if (ridgez_alignment_from_matrix(matrix, spec->target))
        usage_error("the matrix of --pose is singular, or scales or shifts too far");
}

void pose_check(const pose_choice *choice)
{
    if (choice->refine && !choice->given.aligned)
        usage_error("--refine needs --pose; a pose that ridgez finds is refined already");
}

ridgez_status pose_use(const pose_choice *choice, ridgez_options *options,
                       ridgez_alignment *alignment)
{
    if (!choice->given.aligned)
        return RIDGEZ_OK;
    *alignment = choice->given;
    options->alignment = alignment;
    if (!choice->refine)
        return RIDGEZ_OK;
    return ridgez_alignment_refine(options->print, options->given_print, alignment);
}

double pose_degrees(const ridgez_pose *pose)
{
    return pose->angle * 180 / M_PI;
}

void pose_to_json(json_writer *json, const ridgez_alignment *alignment)
{
    const ridgez_pose *pose = &alignment->pose;
    json_bool(json, "negated", alignment->negated);
    json_real(json, "angle", pose_degrees(pose));
    json_real(json, "scale_x", pose->scale_x);
    json_real(json, "scale_y", pose->scale_y);
    json_real(json, "shift_x", pose->shift_x);
    json_real(json, "shift_y", pose->shift_y);
    json_begin_array(json, "matrix");
    for (int i = 0; i < MATRIX_TERMS; i++)
        json_real(json, NULL, alignment->matrix[i]);
    json_end_array(json);
}
