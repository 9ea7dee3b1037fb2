/* The bi-level codec. */
#ifndef RDZ_BILEVEL_H
#define RDZ_BILEVEL_H

#include "codec/stream/payload/payload.h"

extern const rdz_codec rdz_bilevel_codec;

#endif
