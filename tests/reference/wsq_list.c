/* WSQ FILES: The list. */
#include "wsq_list.h"
#include "wsq.h"

static WsqList take_images(Bytes *in, bool whole, Int file_size)
{
    WsqList list = {.count = whole ? 1 : take_varint_in(in, 1, in->size), .rest_size = file_size};
    list.images = allocate(list.count, sizeof *list.images);
    Int gaps = 0;
    for (Int i = 0; i < list.count; i++) {
        WsqImage *image = &list.images[i];
        if (whole) {
            image->size = file_size;
            image->code = take_rest(in);
        } else {
            image->gap = take_varint_in(in, 0, file_size);
            image->size = take_varint_in(in, 1, file_size);
            image->code = take(in, take_varint_in(in, 0, in->size));
        }
        require(image->code.size > 0 || (i > 0 && image->size == image[-1].size),
                "a WSQ image has nothing to repeat");
        gaps += image->gap;
        list.rest_size -= image->size;
        require(gaps <= list.rest_size, "the WSQ images do not fit in their file");
    }
    return list;
}

static void check_proportions(WsqList list)
{
    Int C = 0, P = 0, B = 0, pixels = 0;
    for (const WsqImage *image = list.images; image < list.images + list.count; image++) {
        if (image->code.size > 0) {
            Code code = start_code(image->code);
            Frame frame = read_size(&code);
            pixels = frame.W * frame.H;
        }
        C += image->code.size;
        P += pixels;
        B += image->size;
    }
    require(P <= power(23) + 4096 * C && B <= power(16) + 1024 * C + 8 * P,
            "the WSQ images are out of proportion to their codes");
}

WsqList take_wsq_list(Bytes *in, Int file_size, const char *weights)
{
    Int first = take_unsigned(in, 8), model = first % 128;
    require(model == 2 || model == 3, "unknown WSQ model");
    WsqList list = take_images(in, first >= 128, file_size);
    check_proportions(list);
    for (WsqImage *image = list.images; image < list.images + list.count; image++) {
        image->bytes =
            image->code.size > 0 ? decode_wsq_image(image->code, model, weights) : image[-1].bytes;
        require(image->bytes.size == image->size, "a WSQ image has the wrong size");
    }
    return list;
}

Bytes with_wsq_images(WsqList list, Bytes rest)
{
    require(rest.size == list.rest_size, "the file has the wrong size");
    if (list.count == 0)
        return rest;
    Output file = {0};
    for (const WsqImage *image = list.images; image < list.images + list.count; image++) {
        put_bytes(&file, take(&rest, image->gap).data, image->gap);
        put_bytes(&file, image->bytes.data, image->bytes.size);
    }
    rest = take_rest(&rest);
    put_bytes(&file, rest.data, rest.size);
    return bytes_of(file);
}
