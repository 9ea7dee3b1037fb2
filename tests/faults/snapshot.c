/* What a few small files below the working folder hold. */
#include "tests/faults/snapshot.h"

#include "lib/base/integer.h"
#include <ridgez.h>

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static snapshot *taking;

static item *add_item(const char *path, const char *entry)
{
    if (taking->count == RDZ_COUNT(taking->items))
        errx(1, "too many files");
    item *added = &taking->items[taking->count++];
    snprintf(added->name, sizeof added->name, "%s%s", path, entry);
    added->size = 0;
    return added;
}

void item_read(item *file, int fd)
{
    ssize_t size = pread(fd, file->bytes, sizeof file->bytes, 0);
    if (size < 0 || size == sizeof file->bytes)
        errx(1, "%s: cannot read it all", file->name);
    file->size = (size_t)size;
    file->bytes[size] = 0;
}

static void add_entries(const char *path)
{
    ridgez_archive *archive;
    const ridgez_entry *entries;
    size_t count;
    if (ridgez_archive_open(path, &archive) || ridgez_archive_list(archive, &entries, &count) ||
        ridgez_archive_get_health(archive) == RIDGEZ_ARCHIVE_INCOMPLETE)
        errx(1, "%s is damaged", path);
    for (const ridgez_entry *entry = entries; entry < entries + count; entry++) {
        ridgez_entry_info info;
        /* Under a name of its own, a lost entry is accepted only if it was lost before the run. */
        char name[sizeof taking->items->name / 2];
        bool lost = ridgez_archive_inspect(archive, entry, &info) != RIDGEZ_OK;
        snprintf(name, sizeof name, "%s%s", entry->name, lost ? " (lost)" : "");
        item *added = add_item(path, name);
        added->kind = ITEM_ENTRY;
        memcpy(added->bytes, &entry->hash, added->size = sizeof entry->hash);
    }
    ridgez_archive_close(archive);
}

static int add_path(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    if (place->level == 0)
        return 0;
    item *added = add_item(path, "");
    added->kind = type == FTW_D ? ITEM_FOLDER : ITEM_FILE;
    if (added->kind == ITEM_FOLDER)
        return 0;
    int fd = open(path, O_RDONLY);
    item_read(added, fd);
    if (ridgez_is_archive(added->bytes, added->size)) {
        added->kind = ITEM_ARCHIVE;
        add_entries(path);
    }
    return close(fd);
}

void snapshot_take(snapshot *files)
{
    taking = files;
    files->count = 0;
    if (nftw(".", add_path, 8, FTW_PHYS))
        err(1, "cannot walk the folder");
}

static bool put_back(const item *file)
{
    if (file->kind == ITEM_FOLDER)
        return mkdir(file->name, 0777) == 0;
    int fd = creat(file->name, 0666);
    return write(fd, file->bytes, file->size) == (ssize_t)file->size && close(fd) == 0;
}

void snapshot_restore(const snapshot *files, const snapshot *now)
{
    for (const item *file = now->items + now->count; file-- > now->items;)
        if (file->kind != ITEM_ENTRY && remove(file->name))
            err(1, "%s", file->name);
    for (const item *file = files->items; file < files->items + files->count; file++)
        if (file->kind != ITEM_ENTRY && !put_back(file))
            err(1, "%s", file->name);
}

const item *snapshot_find(const snapshot *files, const char *name)
{
    for (const item *file = files->items; file < files->items + files->count; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

bool items_equal(const item *a, const item *b)
{
    return a && b && a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}
