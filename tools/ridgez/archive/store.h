/* What pack and add share: their options, and storing files in an archive. */
#ifndef TOOLS_RIDGEZ_STORE_H
#define TOOLS_RIDGEZ_STORE_H

#include "codec/ridgez_archive.h"
#include "tools/common/jobs.h"
#include "tools/common/level.h"
#include "tools/common/load.h"
#include "tools/ridgez/archive/sources.h"

/* Starts zeroed. */
typedef struct {
    image_settings images;
    name_list list;
    bool force, no_references;
    ridgez_level level;
    int threads;

    const char *path; /* of the archive */
    source_list sources;
    bool all_stored; /* no file has been left out so far */
} store;

#define STORE_OPTIONS(self)                                                                        \
    NAME_LIST_OPTIONS(&(self)->list, "PATHs"), OPTION_JOBS(&(self)->threads),                      \
        OPTION_LEVEL(&(self)->level),                                                              \
        OPTION_FLAG(0, "no-references", &(self)->no_references,                                    \
                    "make every entry stand alone: larger, but\nmuch quicker to write"),           \
        IMAGE_OPTIONS(&(self)->images)

/* Finds the files of the operands that follow the archive's name. */
void store_collect(store *self, operands arguments);

/* Stores the sources in the file, which is empty unless it is that of `old`. False if that
 * failed as a whole, which leaves `old` as it was. */
bool store_sources(store *self, int fd, ridgez_archive *old);

#endif
