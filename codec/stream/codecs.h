/* The codecs that a stream can name for a page.
 *
 * A kind (ridgez_kind) is only a layout of pixels in memory. A codec turns pixels of one kind into
 * a payload. An encoder picks the codec here. A decoder takes it from the page's header, and does
 * not derive it from the kind. */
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
