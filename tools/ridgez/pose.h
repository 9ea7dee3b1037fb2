/* A pose on the command line: --pose and --refine, and a pose in a report. */
#ifndef TOOLS_RIDGEZ_POSE_H
#define TOOLS_RIDGEZ_POSE_H

#include "tools/common/json.h"

/* Starts zeroed. */
typedef struct {
    ridgez_alignment given; /* `aligned` is set if --pose gave it */
    bool refine;
} pose_choice;

option_parser parse_pose;

#define OPTIONS_POSE(choice)                                                                       \
    OPTION_CUSTOM(0, "pose", "identity|MATRIX", parse_pose, &(choice)->given,                      \
                  "do not align; take Y onto X by this matrix,\ngiven as a,b,c,d,e,f"),            \
        OPTION_FLAG(0, "refine", &(choice)->refine,                                                \
                    "fit the skin's stretch, starting from --pose")

/* Exits if --refine has no pose to start from. */
void pose_check(const pose_choice *choice);

/* If a pose was given, this fills `alignment` and points the options to it. For --refine, the
 * options must hold the analyses of both prints. */
ridgez_status pose_use(const pose_choice *choice, ridgez_options *options,
                       ridgez_alignment *alignment);

double pose_degrees(const ridgez_pose *pose);

/* Adds "negated", the five numbers of the pose, and "matrix". */
void pose_to_json(json_writer *json, const ridgez_alignment *alignment);

#endif
