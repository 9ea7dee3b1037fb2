/* The warp of the given print in a stream. */
#ifndef RDZ_WARP_CODE_H
#define RDZ_WARP_CODE_H

#include "codec/coder/coder.h"
#include "lib/align/warp.h"

/* A decoder passes a zeroed warp. False if the warp is not valid. */
bool rdz_code_warp(rdz_coder *coder, rdz_warp *warp);

/* The same as format version 1 has it, which is longer, and has no negated warp. */
bool rdz_code_warp_1(rdz_coder *coder, rdz_warp *warp);

#endif
