/* Recompresses the WSQ images of a file, so that the file comes back byte for byte. Start here.
 *
 * WSQ quantizes the coefficients of a wavelet transform, and then codes each with no regard to its
 * neighbours. The loss lies in the first step, and the waste in the second. So this codec undoes
 * only the Huffman coding, and codes the same coefficients with a model that knows ridges. It never
 * computes the image's pixels, and its decoder uses only integers.
 *
 * The encoder CUTS each image out of the file, and makes an arithmetic code of it. The LIST says
 * where each image was, and holds those codes. The REST is the file without the images, which the
 * caller keeps as bytes or by a recipe. The decoder JOINS the two again:
 *
 *     file -> cut.c -> list and rest -> list.c -> file
 *
 * A code depends on no other, so images are coded side by side. image.h tells what it holds, and
 * model/coefficients.h how the coefficients are coded. The encoder proves each code by decoding it,
 * and leaves an image in the rest if that fails or saves nothing.
 *
 * "WSQ FILES" and "WSQ COEFFICIENTS" in ridgez(5) specify the format. */
#ifndef RDZ_CODEC_WSQ_H
#define RDZ_CODEC_WSQ_H

#include "codec/recipe/cuts.h"
#include "codec/wsq/model/coefficients.h"

/* What the images of a list add up to. */
typedef struct {
    uint32_t images;
    uint64_t pixels;
    uint64_t bytes; /* that they take in the file */
} rdz_wsq_totals;

/* A list that has been read and checked. Zeroed, it stands for a file with no image cut out. */
typedef struct {
    const uint8_t *data;
    size_t size;
    const wsq_model *model;
    uint32_t file_size;
    rdz_wsq_totals totals;
} rdz_wsq_list;

/* Recompresses the images of a WSQ file, of several joined, or of a record, with at most
 * `max_pixels` in all. Of the options it uses the level, the threads and the monitor, which gets a
 * warning for an image that is damaged or too large. Both results stay empty if no image is cut
 * out. The caller frees them, even after a failure. */
ridgez_status rdz_wsq_cut(const uint8_t *file, size_t size, const ridgez_options *options,
                          uint64_t max_pixels, ridgez_buffer *list, rdz_cuts *cuts);

/* Reads the list of a file of the given size, and leaves the reader after it. This allocates
 * nothing, and refuses a list that claims more than its own size can hold. The result points into
 * the reader's data. RIDGEZ_ERROR_UNSUPPORTED for an unknown model. */
ridgez_status rdz_wsq_list_read(rdz_reader *reader, uint32_t file_size, rdz_wsq_list *list);

static inline size_t rdz_wsq_rest_size(const rdz_wsq_list *list)
{
    return list->file_size - (size_t)list->totals.bytes;
}

/* Decodes the images, and puts them back into the rest, which must have the size above. The caller
 * has checked the list's pixels against its own limit, and verifies the file. */
ridgez_status rdz_wsq_join(const rdz_wsq_list *list, const ridgez_buffer *rest,
                           const ridgez_options *options, ridgez_buffer *file);

/* Gives what the model sees of the WSQ image with which the data begins: its frame, and its
 * rdz_wsq_coefficient_count coefficients, from malloc. RIDGEZ_ERROR_FORMAT if it is no WSQ, and
 * RIDGEZ_ERROR_LIMIT over RIDGEZ_DEFAULT_MAX_PIXELS. */
ridgez_status rdz_wsq_read_coefficients(const uint8_t *data, size_t size, wsq_frame *frame,
                                        int32_t **coefficients);

#endif
