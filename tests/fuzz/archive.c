/* Fuzzes finding, listing and reading the entries of an archive, and adding one to it. */
#include "tests/fuzz/targets.h"

#include "codec/archive/append.h"
#include "codec/archive/file.h"
#include "codec/stream/encode.h"
#include "lib/ridgez_types.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_READS = 8
};

/* Too small for any model to run long, or to beat raw bits. */
static const ridgez_options options = {.max_pixels = 16};
static const ridgez_image dots = {.bitmap = {2, 2, (uint8_t[]){0x80, 0x40}}};

static ridgez_buffer stream_of(rdz_kind kind)
{
    /* Kept, since coding takes longer than all the rest of a run. */
    static ridgez_buffer streams[RDZ_COPY + 1];
    ridgez_image pixel = {.bitmap = {1, 1, (uint8_t[]){0}}};
    if (!streams[kind].size)
        REQUIRE(!rdz_compress_warped(
            kind == RDZ_COPY ? &pixel : &dots, &(ridgez_options){.given = &dots.bitmap},
            kind == RDZ_CONDITIONAL ? &RDZ_IDENTITY_WARP : NULL, &streams[kind]));
    return streams[kind];
}

static uint64_t append_dots(rdz_append *append, const char *name, rdz_kind kind, uint64_t reference)
{
    ridgez_buffer stream = stream_of(kind);
    rdz_stored stored = {.entry = {name, 0, rdz_pixels_hash(&dots)},
                         .kind = kind,
                         .attributes = {-5, kind, 0644},
                         .reference = reference,
                         .stream = stream.data,
                         .stream_size = stream.size};
    return rdz_append_entry(append, &stored) ? 0 : stored.entry.position;
}

static ridgez_status read_entry(const ridgez_archive *archive, const ridgez_entry *entry)
{
    ridgez_entry_info info;
    ridgez_image image;
    ridgez_status inspected = ridgez_archive_inspect(archive, entry, &info);
    ridgez_status status = ridgez_archive_read(archive, entry, &options, &image);
    REQUIRE(status ? !image.bitmap.bits : !inspected && info.width == image.bitmap.width);
    REQUIRE(status != RIDGEZ_ERROR_MEMORY && status != RIDGEZ_ERROR_IO);
    REQUIRE(info.depth <= RIDGEZ_MAX_DEPTH);
    ridgez_image_free(&image);
    return status;
}

/* The first failure, or else whether the index was damaged. */
static ridgez_status read_all(ridgez_archive *archive)
{
    ridgez_entry found;
    if (ridgez_archive_find(archive, "b/2", &found) == RIDGEZ_OK)
        read_entry(archive, &found);
    const ridgez_entry *entries;
    size_t count;
    REQUIRE(!ridgez_archive_list(archive, &entries, &count));
    ridgez_status first = RIDGEZ_OK;
    for (size_t i = 0; i < count && i < MAX_READS; i++) {
        REQUIRE(i == 0 || strcmp(entries[i - 1].name, entries[i].name) < 0);
        ridgez_status status = read_entry(archive, &entries[i]);
        first = first ? first : status;
    }
    return first || !ridgez_archive_get_health(archive) ? first : RIDGEZ_ERROR_DAMAGED;
}

static void require_entries_of(ridgez_archive *old, ridgez_archive *archive)
{
    const ridgez_entry *entries;
    size_t count;
    REQUIRE(!ridgez_archive_list(old, &entries, &count));
    for (size_t i = 0; i < count && i < MAX_READS; i++)
        REQUIRE(!ridgez_archive_find(archive, entries[i].name, &(ridgez_entry){0}));
}

/* Whatever the archive holds, a committed entry must come back, and hide no other. */
static void add_and_read_back(int fd, ridgez_archive *old)
{
    rdz_append append;
    bool added = !rdz_append_begin(&append, fd, old) && append_dots(&append, "new", RDZ_ALONE, 0) &&
                 !rdz_append_commit(&append);
    rdz_append_end(&append);
    if (!added)
        return;
    ridgez_archive *archive;
    ridgez_entry entry;
    ridgez_image image;
    REQUIRE(!rdz_archive_adopt(dup(fd), &archive) && !ridgez_archive_find(archive, "new", &entry));
    REQUIRE(!ridgez_archive_read(archive, &entry, &options, &image));
    REQUIRE(ridgez_image_equal(&image, &dots));
    require_entries_of(old, archive);
    ridgez_image_free(&image);
    ridgez_archive_close(archive);
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    fuzz_file file = fuzz_file_of(data, size);
    ridgez_archive *archive;
    ridgez_status status = ridgez_archive_open(file.path, &archive);
    if (status)
        return status;
    status = read_all(archive);
    add_and_read_back(file.fd, archive);
    ridgez_archive_close(archive);
    return status;
}

static void commit_and_take(rdz_append *append, fuzz_seed_taker *take, void *context)
{
    static uint8_t bytes[1 << 14];
    REQUIRE(!rdz_append_commit(append) && append->file.end <= sizeof bytes);
    size_t size = (size_t)append->file.end;
    REQUIRE(!rdz_read_at(append->file.fd, 0, bytes, size));
    take(bytes, size, context);
}

/* One archive as it grows: each kind of entry, a second tree, and then a tree of two heights. */
static void seed(fuzz_seed_taker *take, void *context)
{
    FILE *file = tmpfile();
    rdz_append append;
    REQUIRE(file && !rdz_append_begin(&append, fileno(file), NULL));
    uint64_t position = append_dots(&append, "a", RDZ_ALONE, 0);
    commit_and_take(&append, take, context);
    char name[16];
    for (int i = 1; i <= RIDGEZ_MAX_DEPTH; i++) {
        snprintf(name, sizeof name, "b/%d", i);
        position = append_dots(&append, name, RDZ_CONDITIONAL, position);
    }
    commit_and_take(&append, take, context);
    append_dots(&append, "a", RDZ_COPY, position);
    commit_and_take(&append, take, context);
    for (int i = 0; i < RDZ_BLOCK_ROWS; i++) {
        snprintf(name, sizeof name, "c%d", i);
        append_dots(&append, name, RDZ_COPY, position);
    }
    commit_and_take(&append, take, context);
    rdz_append_end(&append);
    fclose(file);
}

const fuzz_target fuzz_archive = {"archive", run, seed};
