/* Fuzzes the reader of manifests, and with it those of lists of paths and of pairs. */
#include "tests/fuzz/targets.h"

#include "lib/base/integer.h"
#include "tools/common/collection.h"
#include "tools/ridgez/mi_pairs.h"

#include <string.h>

static void read_pairs(const char *path)
{
    path_list list;
    if (!pair_list_read(path, &list))
        return;
    REQUIRE(list.paths.count && list.paths.count % 2 == 0);
    for (size_t i = 0; i < list.paths.count; i++)
        REQUIRE(*list.paths.names[i]);
    path_list_free(&list);
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file_of(data, size).path;
    read_pairs(path);
    collection list;
    bool accepted = collection_list((operands){(char *[]){(char *)path}, 1}, &list) &&
                    collection_check_fingers(&list);
    for (size_t i = 0; accepted && i < list.count; i++) {
        const print_entry *print = &list.entries[i];
        REQUIRE(*print->path && *print->finger && *print->impression);
        REQUIRE(print->ppi == 0 || (print->ppi >= 100 && print->ppi <= 10000));
    }
    collection_free(&list);
    return accepted ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static void seed(fuzz_seed_taker *take, void *context)
{
    static const char *const files[] = {
        "path,finger,impression,resolution\na.png,101,1,500\n\"b \"\"2\"\".png\",101.0,02,\n",
        "\xef\xbb\xbfTitle\r\nFinger ID;File name;Impression no;ppi\r\n1.01E+02;a\\b;1;512,5 dpi",
        "# comment\ra.png\tleft\t1\r\xc2\xa0x.png \tright\t1\r",
    };
    for (size_t i = 0; i < RDZ_COUNT(files); i++)
        take((const uint8_t *)files[i], strlen(files[i]), context);
    take((const uint8_t *)"\xff\xfex\0|\0y\0|\0z\0", 12, context);
}

const fuzz_target fuzz_manifest = {"manifest", run, seed};
