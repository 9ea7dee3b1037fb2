/* Recovering a pose that is known, since Y was drawn from X. */
#ifndef MATCH_KNOWN_POSE_H
#define MATCH_KNOWN_POSE_H

#include "lib/align/pose.h"

/* Draws the whole of X as the Y that `pose` takes onto it. The angle and the scales are given; the
 * shift is set so that nothing is cut off. */
ridgez_status known_pose_draw(const ridgez_bitmap *x, ridgez_pose *pose, ridgez_bitmap *y);

/* The farthest that the matrix puts a point of Y's finger from where the pose does, in pixels. */
ridgez_status known_pose_error(const ridgez_bitmap *y, const ridgez_pose *pose,
                               const double matrix[6], double *error);

#endif
