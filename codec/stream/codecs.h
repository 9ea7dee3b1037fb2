/* The codecs that a stream can name for a page.
 *
 * A kind (ridgez_kind) is only a layout of pixels in memory. A codec turns pixels of one kind into
 * a payload. An encoder picks the codec here. A header has no field for it: the flag IS_GREY names
 * the grey codec, and its absence the bi-level one (header_fields.h). A third codec needs a new
 * way to be named there, which header_write.c must write and header_read.c read: one of the free
 * forms with an extension of its own, or a new flag in a new format version. */
#ifndef RDZ_CODECS_H
#define RDZ_CODECS_H

#include "codec/bilevel/bilevel.h"
#include "codec/grey/grey.h"

/* NULL for a colour page, which no codec takes. */
static inline const rdz_codec *rdz_codec_for(const ridgez_image *page)
{
    switch (page->kind) {
    case RIDGEZ_KIND_BILEVEL:
        return &rdz_bilevel_codec;
    case RIDGEZ_KIND_GREY:
        return &rdz_grey_codec;
    default:
        return NULL;
    }
}

#endif
