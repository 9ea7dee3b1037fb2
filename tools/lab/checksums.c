/* ridgez-lab checksums: what ridgez_seen_in_training knows prints by. */
#include "codec/bilevel/model/training_prints.h"
#include "tools/common/collection.h"
#include "tools/common/input.h"
#include "tools/common/jobs.h"
#include "tools/lab/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    collection prints;
    image_settings images;
} request;

static bool sum_print(void *context, size_t index, void *result)
{
    const request *asked = context;
    const print_entry *entry = asked->prints.entries + index;
    image_settings settings = collection_settings(entry, &asked->images);
    ridgez_image image;
    if (!load_image(entry->path, &settings, &image))
        return false;
    *(uint32_t *)result = rdz_training_checksum(&image);
    ridgez_image_free(&image);
    return true;
}

static bool print_sum(void *context, size_t index, void *result)
{
    (void)context;
    (void)index;
    printf("%08" PRIx32 "\n", *(const uint32_t *)result);
    return true;
}

int checksums_command(int argc, char **argv)
{
    request asked = {.images = {.greys = true, .strip = true}};
    const char *list_path = NULL;
    int threads = 0;
    const option table[] = {
        OPTION_TEXT(0, "files-from", "LIST", &list_path, "take the paths in LIST, one per line"),
        OPTION_BINARIZE(&asked.images),
        OPTION_JOBS(&threads),
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 0, ANY_NUMBER);
    if ((list_path != NULL) == (paths.count > 0))
        usage_error("give either paths or --files-from");
    path_list list = {0};
    bool good = (!list_path || path_list_read(list_path, false, &list)) &&
                collection_list(list_path ? list.paths : paths, &asked.prints) &&
                jobs_run(&(job_list){asked.prints.count, threads, "reading", &asked,
                                     sizeof(uint32_t), sum_print, print_sum});
    collection_free(&asked.prints);
    path_list_free(&list);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
