/* A page that takes part in many pairs. It is analysed, and binarized as a reference, only once: by
 * the first pair that needs that. */
#ifndef TOOLS_RIDGEZ_SHARED_PAGE_H
#define TOOLS_RIDGEZ_SHARED_PAGE_H

#include <ridgez.h>

typedef struct shared_page shared_page;

/* The page must outlive the result. The binarizer is the one that draws a grey or colour page for
 * a bi-level X; with a scale of 0, that is chosen as the encoder would choose it. */
ridgez_status shared_page_create(const ridgez_image *page, const ridgez_binarizer *binarizer,
                                 shared_page **shared);
void shared_page_free(shared_page *shared);

/* Any thread may call the next two. What they give lasts as long as the shared page does. */

/* Like the encoder, this analyses the pixels without their resolution. */
ridgez_status shared_page_analyse(shared_page *shared, const ridgez_print **analysis);

/* Makes the page the options' reference, in the form by which an X of this kind is coded. */
ridgez_status shared_page_give(shared_page *shared, ridgez_kind kind, ridgez_options *options);

#endif
