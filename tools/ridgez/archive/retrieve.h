/* What list, unpack and test share: opening an archive, and decoding many entries. */
#ifndef TOOLS_RIDGEZ_RETRIEVE_H
#define TOOLS_RIDGEZ_RETRIEVE_H

#include "codec/archive/chain.h"
#include "codec/archive/table.h"

typedef bool image_visitor(void *context, const rdz_stored *entry, const ridgez_image *image);

/* Starts zeroed, but for the first part. */
typedef struct {
    const char *path;
    ridgez_options options;
    int threads;

    ridgez_archive *archive;
    rdz_table selected;
} retrieval;

bool retrieval_open(retrieval *self);
void retrieval_close(retrieval *self);

/* Selects the entry of a name, or else all below a folder of that name; "" selects everything. */
bool retrieval_select(retrieval *self, const char *name);

/* Decodes the selected entries on all threads, names those that are lost, and shows the rest to
 * the visitor, if there is one. Whether all went well. */
bool retrieval_run(retrieval *self, const char *label, image_visitor *visit, void *context);

/* Says so if the index was damaged. False if entries may be missing. */
bool check_health(const retrieval *self);

#endif
