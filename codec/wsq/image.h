/* The code of one WSQ image. It holds, in this order:
 *
 *     the width and the height        image.c
 *     the outline                     outline.c, with quantizer.c and comment.c
 *     where each scan ends            scans.c
 *     the coefficients                model/
 *     the tokens, where unusual       tokens.c
 *     the Huffman tables              tables.c, with huffman.c
 *
 * The OUTLINE is the file's markers and the contents of their segments. It leaves out the Huffman
 * tables, since those follow almost wholly from how often each symbol occurs, and so come last.
 * write.c then makes the file from all these parts.
 *
 * Each step is one function for both directions, which predicts what the usual encoder would do and
 * codes a correction where the file differs (codec/recipe/correct.h). A step gives
 * RIDGEZ_ERROR_DAMAGED for a code that makes no file, and for a file that no code can describe. */
#ifndef RDZ_WSQ_IMAGE_H
#define RDZ_WSQ_IMAGE_H

#include "codec/recipe/correct.h"
#include "codec/wsq/model/coefficients.h"
#include "lib/image/wsq/syntax.h"

/* The format fixes these. */
enum {
    WSQ_MAX_PIXELS = 1 << 30, /* of one image */
    WSQ_MAX_TABLES = 32,
    WSQ_MAX_CONTENT = UINT16_MAX - RDZ_WSQ_LENGTH_SIZE /* of a segment */
};

/* image.c */

/* Frees the file's tokens unless the code needs them, to make room for the model. */
ridgez_status rdz_wsq_encode_image(rdz_wsq_file *file, const wsq_model *model,
                                   const ridgez_monitor *monitor, ridgez_buffer *code);

/* The pixels that a code claims, or 0 if it is damaged. This decodes only its first bytes. */
uint64_t rdz_wsq_claimed_pixels(const uint8_t *code, size_t size);

/* Fills `image`, whose size must be just that of the file. The caller has limited the pixels. */
ridgez_status rdz_wsq_decode_image(const uint8_t *code, size_t size, const wsq_model *model,
                                   const ridgez_monitor *monitor, const ridgez_buffer *image);

/* The rest is shared by the steps. */

typedef struct {
    rdz_coder coder;
    const rdz_wsq_file *actual; /* a decoder's is empty */
    uint32_t width, height;
    /* What the steps have coded so far. Both directions build it, and predict only from it. Its
     * tokens take the place of the coefficients, so that one array serves for both. */
    rdz_wsq_file built;
    rdz_writer contents; /* of the built segments */
} wsq_job;

/* The file's segment of this index, or an empty one for a decoder. */
static inline rdz_wsq_segment wsq_actual_segment(const wsq_job *job, size_t index)
{
    const rdz_wsq_file *actual = job->actual;
    return index < actual->segments.count ? actual->segments.items[index] : (rdz_wsq_segment){0};
}

/* A flag that starts as if it had coded a few 1s, for a prediction that seldom fails. */
static inline rdz_flag wsq_likely_flag(void)
{
    const uint32_t head_start = 8;
    return (rdz_flag){{0, head_start}};
}

ridgez_status rdz_wsq_code_outline(wsq_job *job);

/* These two append a segment's content to job->contents. A decoder's `actual` is empty. */
enum {
    WSQ_QUANTIZER_SIZE = 3 + 6 * RDZ_WSQ_SUBBANDS /* which `actual` must have */
};
ridgez_status rdz_wsq_code_quantizer(wsq_job *job, rdz_reader actual);
ridgez_status rdz_wsq_code_comment(wsq_job *job, rdz_reader actual);

ridgez_status rdz_wsq_code_scans(wsq_job *job);

/* Gives a parsed file's coefficients, from malloc, and tells whether its tokens are those that the
 * usual encoder makes of them. */
ridgez_status rdz_wsq_expand_tokens(const rdz_wsq_file *file, int32_t **coefficients,
                                    bool *are_usual);
/* Turns the coefficients in job->built.tokens into tokens. An encoder's file has its tokens only if
 * they are unusual. */
ridgez_status rdz_wsq_code_tokens(wsq_job *job);

/* The table that the procedure of the WSQ and JPEG standards makes for these counts of symbols. */
rdz_wsq_table rdz_wsq_usual_table(const uint32_t counts[RDZ_WSQ_SYMBOLS]);
ridgez_status rdz_wsq_code_tables(wsq_job *job);

/* RIDGEZ_ERROR_DAMAGED unless the parts fill the image exactly. */
ridgez_status rdz_wsq_write(const rdz_wsq_file *file, const ridgez_buffer *image);

#endif
