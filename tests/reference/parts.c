/* Parts, under STREAMS. The payload of an alpha part is a page's, so stream.c decodes it. */
#include "parts.h"
#include "binarize.h"
#include "code.h"

Parts take_parts(Bytes *in)
{
    Parts parts = {0};
    for (Int count = take_varint_in(in, 1, in->size); count > 0; count--) {
        Int type = take_unsigned(in, 8), codec = take_unsigned(in, 8);
        Bytes content = take(in, take_varint_in(in, 0, in->size));
        require(type >= 1 && type <= 6 && codec <= (type == 2), "unknown part or codec");
        Bytes *by_type[] = {NULL,       &parts.binarizer, &parts.alpha, &parts.tints,
                            &parts.map, &parts.wsq,       &parts.bands};
        Bytes *part = by_type[type];
        require(part->data == NULL, "a part is repeated");
        *part = content;
        if (type == 2)
            parts.alpha_codec = codec;
    }
    return parts;
}

/* Red, green, blue and alpha of each pixel, as under Greys. */
static const uint16_t *colours_of(Bitmap page)
{
    uint16_t *colours = allocate(4 * page.width * page.height, sizeof *colours);
    for (Int i = 0; i < page.width * page.height; i++) {
        for (Int c = 0; c < 3; c++)
            colours[4 * i + c] = page.pixels[i];
        colours[4 * i + 3] = page.alpha ? page.alpha[i] : (uint16_t)page.maxval;
    }
    return colours;
}

Bitmap draw_given(Bytes binarizer, Bitmap page)
{
    Int settings = take_unsigned(&binarizer, 8), scale = take_unsigned(&binarizer, 16);
    require(binarizer.size == 3 && settings < 16 && settings % 4 < 3 && scale >= 32 && scale <= 910,
            "bad binarizer part");
    const Order order = {.width = page.width,
                         .height = page.height,
                         .maxval = page.maxval,
                         .channels = 4,
                         .samples = colours_of(page),
                         .method = settings % 4,
                         .no_mask = settings & 4,
                         .invert = settings & 8,
                         .scale = scale};
    uint8_t *ink = allocate(page.width * page.height, 1);
    binarize_by_the_manual(&order, ink);
    Bitmap print = new_bitmap(page.width, page.height);
    for (Int i = 0; i < page.width * page.height; i++)
        print.pixels[i] = ink[i];
    return print;
}

void decode_tints(Bytes tints, Bitmap *page)
{
    page->tint_maxval = take_unsigned(&tints, 16);
    require(page->tint_maxval > 0, "tints have no maxval");
    uint16_t *tint = page->tints = allocate(4 * (page->maxval + 1), sizeof *tint);
    Code code = start_code(take_rest(&tints));
    for (Int v = 0; v <= page->maxval; v++)
        for (Int c = 0; c < 4; c++, tint++) {
            Int expected = v == 0 ? 0 : v == 1 ? tint[-4] : 2 * tint[-4] - tint[-8];
            Int value = expected + signed_number(&code, 0);
            require(value >= 0 && value <= page->tint_maxval, "a tint is out of range");
            *tint = (uint16_t)value;
        }
    finish_code(&code);
}
