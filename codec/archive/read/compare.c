/* Telling whether two images, or two entries, hold the same. */
#include "codec/archive/read/decode.h"

#include <string.h>
#include <zlib.h>

bool rdz_same_images(const ridgez_image *stored, const ridgez_image *image)
{
    for (; stored && image; stored = stored->next, image = image->next) {
        ridgez_image stored_page = *stored;
        ridgez_image page = *image;
        stored_page.next = NULL;
        page.next = NULL;
        stored_page.binarized = page.binarized;
        if (!ridgez_image_equal(&stored_page, &page))
            return false;
    }
    return !stored && !image;
}

bool rdz_same_page_pixels(const ridgez_image *a, const ridgez_image *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (!ridgez_same_pixels(a, b))
            return false;
    return !a && !b;
}

/* A sink that appends two checksums and the size of each piece of a file to its digest. */
static bool add_to_digest(void *context, const uint8_t *data, size_t size)
{
    rdz_writer *digest = context;
    rdz_put_uint(digest, crc32_z(0, data, size), sizeof(uint32_t));
    rdz_put_uint(digest, adler32_z(1, data, size), sizeof(uint32_t));
    rdz_put_varint(digest, size);
    return true;
}

static ridgez_status digest_file(rdz_cursor *cursor, rdz_writer *digest)
{
    ridgez_status status = rdz_cursor_read_file(cursor, add_to_digest, digest);
    return digest->failed ? RIDGEZ_ERROR_MEMORY : status;
}

/* The files come one after the other, and may be too large to keep. So their digests are compared.
 * Equal files that are stored in the same way come in equal pieces. */
static ridgez_status compare_files(rdz_cursor *a, rdz_cursor *b, bool *same)
{
    rdz_writer digest_a = {0};
    rdz_writer digest_b = {0};
    ridgez_status status = digest_file(a, &digest_a);
    if (!status)
        status = digest_file(b, &digest_b);
    if (!status && digest_a.size == digest_b.size)
        *same = digest_a.size == 0 || memcmp(digest_a.data, digest_b.data, digest_a.size) == 0;
    rdz_writer_free(&digest_a);
    rdz_writer_free(&digest_b);
    return status;
}

ridgez_status rdz_compare_entries(rdz_cursor *a, rdz_cursor *b, bool *same)
{
    *same = false;
    if (rdz_cursor_entry(a)->stored.is_link != rdz_cursor_entry(b)->stored.is_link)
        return RIDGEZ_OK;
    const rdz_content *content_a = rdz_cursor_content(a);
    const rdz_content *content_b = rdz_cursor_content(b);
    if (!content_a && !content_b)
        return compare_files(a, b, same);
    if (!content_a || !content_b || content_a->holds != content_b->holds)
        return RIDGEZ_OK;
    if (!rdz_same_images(&content_a->image, &content_b->image))
        return RIDGEZ_OK;
    if (content_a->holds != RIDGEZ_CONTENT_IMAGE)
        return compare_files(a, b, same);
    *same = true;
    return RIDGEZ_OK;
}
