/* libridgez: a lossless codec for fingerprints.
 *
 * The library keeps no global state, and never prints or exits. Any number of threads may call it
 * at once and share their const arguments. A call that fails leaves its outputs empty.
 * The environment variable RIDGEZ_CPU (c, avx2 or neon) forces a set of kernels; all give the same
 * bytes. ridgez(3) has an example.
 */
#ifndef RIDGEZ_H
#define RIDGEZ_H

#include "ridgez_binarize.h"
#include "ridgez_coder.h"
#include "ridgez_image.h"
#include "ridgez_omap.h"
#include "ridgez_print.h"
#include "ridgez_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* "MAJOR.MINOR.PATCH" */
const char *ridgez_version(void);

/* The weights of a model file from `ridgez-lab train`. Built-in models need no loading. */
typedef struct ridgez_model ridgez_model;

/* Makes the model ready to run. It keeps no pointer into the data. */
ridgez_status ridgez_model_load(const uint8_t *data, size_t size, ridgez_model **model);
void ridgez_model_free(ridgez_model *model);
/* A channel model codes a print by a reference, which is another impression of its finger. A plain
 * model codes a print alone. */
bool ridgez_model_is_channel(const ridgez_model *model);
/* Whether it is a plain model that reads ridgez_options.given_map, and cannot run without one. */
bool ridgez_model_needs_map(const ridgez_model *model);
/* How a stream names the model: by the last four bytes of its file, high byte first. */
uint32_t ridgez_model_checksum(const ridgez_model *model);

/* Keeps each built-in model ready to run from its first use on. A call without a cache prepares
 * the models that it needs, which takes longer than coding a small image. Threads may share it. */
typedef struct ridgez_cache ridgez_cache;

ridgez_status ridgez_cache_create(ridgez_cache **cache);
void ridgez_cache_free(ridgez_cache *cache);

/* Which built-in models code a stream. A decoder reads the level from the stream. */
typedef enum {
    RIDGEZ_LEVEL_DEFAULT = 0,
    RIDGEZ_LEVEL_FAST, /* as quick as JBIG */
    RIDGEZ_LEVEL_BEST  /* for entropy bounds */
} ridgez_level;

/* "fast", "default" or "best"; null for a number that is no level. */
const char *ridgez_level_name(ridgez_level level);

/* Whether the built-in models were trained or validated on this page's finger, so that its size is
 * not a bound on entropy. The public prints are known by their pixels: in grey, as ridgez_binarize
 * makes them, and in the bi-level forms of training. Any other copy is not recognised. */
bool ridgez_seen_in_training(const ridgez_image *page);

/* Where the model gets the ridge orientation from. With NONE it derives that from the rows that are
 * decoded, for no bits. The built-in models gain next to nothing from a map in the stream, so AUTO
 * tries one only with a model file. With a `given_map`, AUTO means GIVEN. */
typedef enum {
    RIDGEZ_OMAP_AUTO = 0, /* whichever codes a sample of the page smaller */
    RIDGEZ_OMAP_CODED,    /* the stream holds a coarse map */
    RIDGEZ_OMAP_NONE,
    RIDGEZ_OMAP_GIVEN /* both sides hold a fine map O, so the stream bounds H(X|O) */
} ridgez_omap;

#define RIDGEZ_DEFORM_NONE (-1)
#define RIDGEZ_MAX_DEFORM 7

/* Which pixels of X count in a measure of mutual information. Zero is the default: the overlap,
 * where both prints show the finger. */
typedef struct {
    const ridgez_bitmap *mask; /* of X's size; its ink takes the place of the overlap */
    const void *reserved_pointer;
    /* If `crop` is not 0, X is a square of that side, and the rest of its page is not used. The
     * seed picks the square within the mask, or else the overlap; on X's finger if the two do not
     * align. */
    uint32_t crop, seed;
} ridgez_region;

/* Zero is the default of every member, and a null pointer stands for all defaults. */
typedef struct {
    const ridgez_model *model;  /* in place of the built-in one of its kind, plain or channel */
    const ridgez_bitmap *given; /* the reference: a print to code the first page by */
    uint64_t max_pixels;        /* of all images; 0 for RIDGEZ_DEFAULT_MAX_PIXELS */
    ridgez_level level;         /* compressing only */
    ridgez_omap omap;           /* compressing only */
    /* Compressing only: how many pixels to search `given` for local deformation. With 0 the
     * encoder chooses. */
    int deform;
    const ridgez_image *given_page;   /* in place of `given`: a page of any kind */
    const ridgez_model *second_model; /* a channel if `model` is plain, and the reverse */
    ridgez_cache *cache;
    const ridgez_monitor *monitor;
    /* These spare the library work that the caller has done already: the analysis of the first
     * page; the analysis of the reference, which can stand in for `given`; and their alignment. */
    const ridgez_print *print, *given_print;
    const ridgez_alignment *alignment;
    /* Use the reference however poorly it aligns, and whether or not it saves bytes. */
    bool force;
    /* Fail on a damaged or oversized image, where ridgez_compress_file would keep it as bytes and
     * ridgez_decompress would leave it out of a record. */
    bool strict;
    /* For ridgez_compress_file: the size of a raw dump, as in ridgez_read_options. */
    uint32_t raw_width, raw_height;
    /* For ridgez_compress_file: a resolution for the pages. The file's bytes do not change. */
    ridgez_resolution resolution;
    /* An orientation map to code by, as from ridgez_omap_make. Decoding needs it again: a missing
     * or wrong one gives the status of a missing or wrong reference. It codes only a bi-level image
     * of one page, and does not go with a reference. One built-in model serves every level. */
    const ridgez_image *given_map;
    /* Compressing only: how a grey or colour `given_page` is binarized for a bi-level page. With a
     * scale of 0 the encoder chooses one, as ridgez_binarize does. If the caller has binarized the
     * reference, these are the settings that it used. The stream holds these settings, so its
     * decoder needs only the pixels of the grey page. */
    ridgez_binarizer binarizer;
    ridgez_region region; /* only for ridgez_measure_mi and ridgez_measure_pair */
    /* How many threads code a file's pages, the bands of a large page, and WSQ images. The caller's
     * own is one of them, and 0 counts as 1. The result is the same for any number. */
    unsigned threads;
    uint32_t reserved_word;
    uint64_t reserved[10 - sizeof(ridgez_region) / 8];
} ridgez_options;

/* Codes an image with all its pages. If `given` does not align with the first, or saves no bytes,
 * the stream does not depend on it. A channel model with no `given` is RIDGEZ_ERROR_WRONG_MODEL. */
ridgez_status ridgez_compress(const ridgez_image *image, const ridgez_options *options,
                              ridgez_buffer *stream);

/* Decodes a stream and verifies its checksums. A model, a print or a map that it does not need is
 * ignored. A stream of a file's bytes gives what ridgez_image_read makes of them. A record gives
 * the images that can be read, and the monitor gets a warning that names each of the others; with
 * `strict` those fail the call. */
ridgez_status ridgez_decompress(const uint8_t *stream, size_t size, const ridgez_options *options,
                                ridgez_image *image);

#define RIDGEZ_MAX_FILE INT32_MAX

/* Codes a file so that its very bytes come back: a bi-level or grey image by its pixels and a
 * recipe that rebuilds the file from them, a WSQ image by its wavelet coefficients, and any other
 * as deflated bytes. That includes JPEG and JPEG 2000. An image that cannot be read is deflated
 * too, and the monitor gets a warning. Each image of a record is coded in the way that suits it.
 * RIDGEZ_ERROR_LIMIT past RIDGEZ_MAX_FILE bytes. */
ridgez_status ridgez_compress_file(const uint8_t *data, size_t size, const ridgez_options *options,
                                   ridgez_buffer *stream);

/* Gives the bytes that ridgez_compress_file took, and verifies their checksum. A stream that holds
 * only an image gives a new file in the image's format, or a PBM if it has none. */
ridgez_status ridgez_decompress_file(const uint8_t *stream, size_t size,
                                     const ridgez_options *options, ridgez_buffer *file);

/* What a stream gives back. */
typedef enum {
    RIDGEZ_CONTENT_IMAGE = 0, /* the pixels, colours, resolution and text */
    RIDGEZ_CONTENT_FILE,      /* those, and the bytes of the file that held them */
    RIDGEZ_CONTENT_BYTES      /* the bytes of a file, such as a WSQ; the stream has no pages */
} ridgez_content;

/* What the header of a stream's first page says. */
typedef struct {
    unsigned version; /* the highest of all pages */
    uint32_t width, height;
    uint32_t pages;
    uint64_t pixels; /* over all pages */
    ridgez_palette palette;
    ridgez_resolution resolution;
    ridgez_format format;
    uint32_t checksum;           /* of the size and pixels */
    const char *model;           /* the level's name, "file", "deflate", or "stored" for no model */
    uint32_t model_checksum;     /* for "file": its ridgez_model_checksum */
    int conditional;             /* decoding needs `given` */
    uint32_t reference_checksum; /* of the size and pixels of `given` */
    size_t text_bytes;           /* what descriptive text adds to the stream, over all pages */
    ridgez_content content;
    ridgez_kind kind;
    uint16_t maxval;    /* of a grey page */
    bool binarized;     /* greys were discarded from some page */
    uint64_t file_size; /* unless it holds only an image */
    /* The settings that binarized a grey reference. Its scale is 0 if the stream does not say. */
    ridgez_binarizer binarizer;
    bool has_alpha, has_tints; /* of a grey page: see ridgez_appearance */
    bool has_level;            /* a built-in model coded it, and `level` is that model's */
    bool needs_map;            /* decoding needs `given_map` */
    ridgez_level level;
    uint32_t map_checksum; /* of that map's cells */
    /* The file's WSQ images that are recompressed. They are not pages, but their pixels count
     * toward max_pixels. In a stream of bytes, `model` and `level` are theirs. */
    uint32_t wsq_images;
    uint64_t wsq_pixels;
    uint64_t reserved[4];
} ridgez_info;

/* Checks and reads the headers, and decodes nothing. */
ridgez_status ridgez_inspect(const uint8_t *stream, size_t size, ridgez_info *info);

/* Where the bytes of a stream go, over all pages. The five counts add up to its size. The last
 * three share one arithmetic code, so each is its ideal length rounded, and pixels take the rest.
 */
typedef struct {
    size_t header_bytes, text_bytes, warp_bytes, map_bytes, pixel_bytes;
    double warp_bits, map_bits, pixel_bits; /* ideal lengths: sums of -log2 q */
    unsigned map_block;  /* the side of a cell of the first page's coded map, or 0 */
    size_t recipe_bytes; /* the part of the header that rebuilds the file, with its WSQ images */
    uint64_t reserved[8];
} ridgez_cost;

/* Does what ridgez_decompress does, and accounts for the bytes. */
ridgez_status ridgez_measure(const uint8_t *stream, size_t size, const ridgez_options *options,
                             ridgez_image *image, ridgez_cost *cost);

#ifdef __cplusplus
}
#endif

#include "ridgez_archive.h"
#include "ridgez_entropy.h"
#include "ridgez_identify.h"

#endif
