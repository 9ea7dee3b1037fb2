/* What a few small files below the working folder hold. These exit on failure. */
#ifndef TEST_SNAPSHOT_H
#define TEST_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char name[96];
    enum {
        ITEM_FILE,
        ITEM_FOLDER,
        ITEM_ARCHIVE, /* a file that is followed by its entries */
        ITEM_ENTRY    /* its bytes are the hash of its pixels */
    } kind;
    size_t size;
    uint8_t bytes[4096];
} item;

typedef struct {
    size_t count;
    item items[24];
} snapshot;

void snapshot_take(snapshot *files);
/* Removes what the folder holds now, and puts back what it held. */
void snapshot_restore(const snapshot *files, const snapshot *now);

/* NULL if there is none of that name. */
const item *snapshot_find(const snapshot *files, const char *name);
bool items_equal(const item *a, const item *b);
/* Takes all that the file holds, and leaves the name. */
void item_read(item *file, int fd);

#endif
