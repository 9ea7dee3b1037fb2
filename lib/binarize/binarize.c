/* Bi-level prints from grey ones. */
#include "lib/binarize/binarize.h"

#include "lib/base/integer.h"

#include <string.h>

bool rdz_binarize_parse(const char *name, rdz_binarize_method *method)
{
    static const char *const names[] = {"none", "local", "ridge", "otsu"};
    for (size_t i = 0; i < RDZ_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0) {
            *method = (rdz_binarize_method)i;
            return true;
        }
    return false;
}

static ridgez_status binarize_page(rdz_plane *grey, ridgez_image *page, void *method)
{
    (void)grey, (void)page, (void)method;
    return RIDGEZ_ERROR_UNSUPPORTED;
}

ridgez_status rdz_image_read_binarized(const uint8_t *data, size_t size, uint64_t max_pixels,
                                       rdz_binarize_method method, ridgez_image *image,
                                       rdz_remark *remark)
{
    return rdz_image_read_grey(data, size, max_pixels, method ? binarize_page : NULL, &method,
                               image, remark);
}
