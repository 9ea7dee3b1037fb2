/* A page's payload, and the codecs that make one.
 *
 * A payload is one of three things: a mark that the page equals its reference, raw samples, or the
 * arithmetic code of a model. The first two, and the check of the reference, are the same for every
 * codec, and are handled here. A codec supplies only the third. A large page has one such code for
 * each of its bands (bands.h), and the codec takes each band for a page. */
#ifndef RDZ_PAYLOAD_H
#define RDZ_PAYLOAD_H

#include "lib/align/warp.h"
#include "lib/print/omap.h"

#include <ridgez.h>

/* The model numbers that mean the same in every codec. The others name its built-in models. */
enum {
    RDZ_MODEL_STORED = 0, /* raw samples or, on a conditional page, a copy of the reference */
    RDZ_MODEL_FILE = 127  /* a model file, which the decoder must be given too */
};

typedef struct rdz_codec rdz_codec;

/* How a page's pixels are coded: what its header says of them, and the payload itself. */
typedef struct {
    const rdz_codec *codec;
    unsigned version; /* of the stream; set on reading */
    unsigned model;
    uint32_t model_checksum; /* of a model file */
    bool conditional;        /* the page is coded by a reference */
    uint32_t reference_checksum;
    const uint8_t *payload;
    size_t payload_size;
} rdz_coding;

/* The ideal lengths of the parts of a payload, as a decoder finds them. */
typedef struct {
    double warp_bits, map_bits, pixel_bits;
    unsigned cell_bits; /* log2 of the side of the orientation map's cells; 0 for no map */
    float *costs;       /* set by the caller: NULL, or room for the bits of each pixel */
} rdz_account;

/* All that coding a page needs besides the page. Only the options are required. */
typedef struct {
    const ridgez_options *options; /* for the level, models, cache and monitor */
    const ridgez_image *reference; /* of the page's own kind */
    /* Encoding: for each pixel of the page, it gives a place in the reference. So it lets the
     * reference be redrawn over the page. Without a warp the page is coded alone. */
    const rdz_warp *warp;
    struct rdz_bands *bands;           /* how the page is cut, if a model codes it */
    rdz_warp_band warp_band;           /* for a codec: where its page lies in the warp's */
    const rdz_omap *given_map;         /* if the page is coded by one */
    const struct rdz_pattern *pattern; /* of the sensor, in some archives of release 0.2.0 */
    rdz_account *account;              /* decoding: gets the ideal lengths */
} rdz_page_job;

/* A view of the cells of a given map that hold the rows from `top` to just above `bottom`. */
static inline rdz_omap rdz_given_map_rows(const rdz_omap *map, uint32_t top, uint32_t bottom)
{
    const uint32_t first = top >> map->cell_bits;
    const uint32_t last = (bottom - 1) >> map->cell_bits;
    rdz_omap view = *map;
    view.angles += (size_t)first * (size_t)map->columns;
    view.rows = (int32_t)(last - first + 1);
    return view;
}

struct rdz_codec {
    ridgez_kind kind; /* the layout of the pixels that it codes */
    bool takes_model_files;
    /* Gives the level of a built-in model. False for a number that this version does not know. */
    bool (*level_of)(unsigned model, ridgez_level *level);
    /* Sets coding->model, and the checksum of a model file. coding->conditional is set already. */
    void (*choose_model)(const ridgez_options *options, rdz_coding *coding);
    /* These two run the model that `coding` names. On a conditional page the reference is known to
     * be valid and right. The page that is decoded has its size, and room for its pixels. */
    ridgez_status (*encode)(const ridgez_image *page, const rdz_page_job *job,
                            const rdz_coding *coding, ridgez_buffer *payload);
    ridgez_status (*decode)(const rdz_coding *coding, const rdz_page_job *job, ridgez_image *page);
};

/* Whether this version can decode a page with that codec and model number. */
bool rdz_model_is_known(const rdz_coding *coding);

/* Makes a copy if it can, and else runs the model. A page that is coded alone is stored raw if
 * that is smaller. This also fills `coding`, which points into it. The page and
 * the reference must be valid. */
ridgez_status rdz_payload_encode(const rdz_codec *codec, const ridgez_image *page,
                                 const rdz_page_job *job, rdz_coding *coding,
                                 ridgez_buffer *payload);

/* Gives pixels to a page that has only its kind and size. The caller frees them, even after a
 * failure. */
ridgez_status rdz_payload_decode(const rdz_coding *coding, const rdz_page_job *job,
                                 ridgez_image *page);

#endif
