/* What a WSQ file's frame header and tables say about its coefficients. The syntax of the file
 * fills it in, and the model of the coefficients reads it. */
#ifndef RDZ_WSQ_FRAME_H
#define RDZ_WSQ_FRAME_H

#include "lib/image/wsq/frame.h"

enum {
    WSQ_MAX_COEFFICIENT = UINT16_MAX /* in magnitude: the most that an escape holds */
};

#endif
