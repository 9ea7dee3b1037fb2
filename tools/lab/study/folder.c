/* The files of a study's folder. Each finished part ends with the CRC-32 of the rest. */
#include "tools/lab/study/folder.h"

#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path.h"
#include <ridgez.h>

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static char *path_of(const cache_key *key)
{
    return format_text("%s/" CACHE_FOLDER "/%s-%s-%08lx", key->folder, ridgez_version(), key->name,
                       crc32_z(0, (const Bytef *)key->inputs, sizeof key->inputs));
}

bool cache_load(const cache_key *key, ridgez_buffer *part)
{
    char *path = path_of(key);
    input_file file = {0};
    uint32_t checksum;
    bool good = path && access(path, R_OK) == 0 && input_read(path, UINT32_MAX, &file) &&
                file.bytes.size >= sizeof checksum;
    if (good) {
        file.bytes.size -= sizeof checksum;
        memcpy(&checksum, file.bytes.data + file.bytes.size, sizeof checksum);
        good = checksum == crc32_z(0, file.bytes.data, file.bytes.size);
    }
    if (!good)
        input_free(&file);
    *part = good ? file.bytes : (ridgez_buffer){0};
    free(path);
    return good;
}

bool cache_save(const cache_key *key, const void *data, size_t size)
{
    const output_rules rules = {.force = true, .unprotected = true, .only_file = true};
    uint32_t checksum = (uint32_t)crc32_z(0, data, size);
    char *path = path_of(key);
    output_file file;
    bool good = path && output_open(&file, path, &rules);
    if (good && output_write(&file, data, size) &&
        output_write(&file, &checksum, sizeof checksum)) {
        good = output_commit(&file);
    } else if (good) {
        output_discard(&file);
        good = false;
    }
    free(path);
    return good;
}

bool folder_save(const char *folder, char *name, const void *data, size_t size)
{
    char *path = name ? path_join(folder, name) : NULL;
    bool good =
        path && output_save(path, &(output_rules){.force = true, .only_file = true}, data, size);
    free(path);
    free(name);
    return good;
}

static walk_answer remove_matching(void *pattern, const walk_entry *entry)
{
    if (!entry->parent)
        return WALK_GO_ON;
    if (fnmatch(pattern, rdz_path_base(entry->path), 0) != 0 || unlink(entry->path) == 0)
        return WALK_SKIP;
    fail_errno(entry->path, "cannot remove an earlier study's file");
    return WALK_FAILED;
}

bool folder_clear(const char *folder, const char *name, const char *pattern, bool create)
{
    char *path = path_join(folder, name);
    bool good = path && (!create || make_folders(path)) &&
                (!is_folder(path) || walk_tree(path, remove_matching, (void *)pattern));
    free(path);
    return good;
}
