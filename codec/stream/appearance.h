/* Codes the alpha or the tints of a grey page, as a part of its header (parts.h). */
#ifndef RDZ_APPEARANCE_H
#define RDZ_APPEARANCE_H

#include "codec/stream/parts.h"

/* Adds the page's alpha or tints, if it has either, to the parts. The new part points into `code`,
 * which the caller frees. */
ridgez_status rdz_appearance_encode(const ridgez_image *page, const ridgez_options *options,
                                    rdz_parts *parts, ridgez_buffer *code);

/* Gives a decoded page the alpha or the tints that the parts hold. The account may be NULL. */
ridgez_status rdz_appearance_decode(const rdz_parts *parts, const ridgez_options *options,
                                    ridgez_image *page, rdz_account *account);

#endif
