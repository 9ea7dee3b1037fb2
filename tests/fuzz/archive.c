/* Fuzzes finding, listing and reading the entries of an archive, copying them to another,
 * repairing a mirror from it, and adding one to it. */
#include "tests/fuzz/targets.h"

#include "codec/archive/write/append.h"
#include "codec/stream/content.h"
#include <ridgez_types.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MAX_READS = 10,   /* of entries in one archive, which keeps a run short */
    DAMAGED_BYTES = 3 /* that a mirror has beyond those of the input */
};

/* With so few pixels no model runs long, and none beats storing the raw bits. */
static const ridgez_options options = {.max_pixels = 16};
static const ridgez_image dots = {.bitmap = {2, 2, (uint8_t[]){0x80, 0x40}}};

/* The stream of an entry of this type whose image is `dots`. */
static ridgez_buffer stream_of(rdz_record_type type)
{
    /* The streams are kept, since coding takes longer than all the rest of a run. */
    static ridgez_buffer streams[RDZ_RECORD_COPY + 1];
    if (streams[type].size)
        return streams[type];
    const ridgez_image one_pixel = {.bitmap = {1, 1, (uint8_t[]){0}}};
    const ridgez_image *image = type == RDZ_RECORD_COPY ? &one_pixel : &dots;
    const ridgez_options by_dots = {.given = &dots.bitmap};
    REQUIRE(!rdz_compress_warped(image, &by_dots,
                                 type == RDZ_RECORD_CONDITIONAL ? &RDZ_IDENTITY_WARP : NULL,
                                 &streams[type]));
    return streams[type];
}

/* Returns the entry's position, or 0 if it could not be appended. */
static uint64_t append_dots(rdz_append *append, const char *name, rdz_record_type type,
                            uint64_t reference)
{
    ridgez_buffer stream = stream_of(type);
    rdz_entry_record stored = {.entry = {name, 0, rdz_pixels_hash(&dots)},
                               .type = type,
                               .attributes = {.seconds = -5, .nanoseconds = type, .mode = 0644},
                               .reference = reference,
                               .has_source_sum = type == RDZ_RECORD_COPY,
                               .data = stream.data,
                               .data_size = stream.size};
    return rdz_append_entry(append, &stored) ? 0 : stored.entry.position;
}

static const ridgez_attributes unusual_attributes = {.mode = RDZ_STICKY, .hidden = RDZ_OTHERS};

static void append_folder(rdz_append *append, const char *name)
{
    rdz_entry_record stored = {
        .entry.name = name, .type = RDZ_RECORD_FOLDER, .attributes = unusual_attributes};
    REQUIRE(!rdz_append_entry(append, &stored));
}

/* A file of zeros that fills so many chunks, and has one byte more. */
static void append_zeros(rdz_append *append, const char *name, unsigned full_chunks)
{
    static const uint8_t zeros[RDZ_CHUNK_SIZE];
    uint64_t start = append->file.end;
    uLong checksum = 0;
    ridgez_buffer packed;
    for (unsigned i = 0; i < full_chunks; i++) {
        rdz_writer record = {0};
        REQUIRE(!rdz_pack_chunk(zeros, sizeof zeros, &packed));
        rdz_put_record(&record, RDZ_RECORD_CHUNK, 0,
                       &(rdz_writer){.data = packed.data, .size = packed.size});
        REQUIRE(!rdz_append_record(append, &record));
        ridgez_buffer_free(&packed);
        checksum = crc32(checksum, zeros, sizeof zeros);
    }
    REQUIRE(!rdz_pack_chunk(zeros, 1, &packed));
    rdz_entry_record stored = {.entry.name = name,
                               .type = RDZ_RECORD_BYTES,
                               .attributes = unusual_attributes,
                               .file_size = (uint64_t)full_chunks * RDZ_CHUNK_SIZE + 1,
                               .file_checksum = (uint32_t)crc32(checksum, zeros, 1),
                               .chunk_bytes = append->file.end - start,
                               .data = packed.data,
                               .data_size = packed.size};
    REQUIRE(!rdz_append_entry(append, &stored));
    ridgez_buffer_free(&packed);
}

static void append_symbolic_link(rdz_append *append, const char *name)
{
    const uint8_t target = 'a';
    ridgez_buffer packed;
    REQUIRE(!rdz_pack_chunk(&target, 1, &packed));
    REQUIRE(!rdz_append_entry(append,
                              &(rdz_entry_record){.entry.name = name,
                                                  .type = RDZ_RECORD_BYTES,
                                                  .is_link = true,
                                                  .file_size = 1,
                                                  .file_checksum = (uint32_t)crc32(0, &target, 1),
                                                  .data = packed.data,
                                                  .data_size = packed.size}));
    ridgez_buffer_free(&packed);
}

/* Returns the position of the record. */
static uint64_t append_pattern_record(rdz_append *append, const ridgez_buffer *pattern)
{
    uint64_t position = append->file.end;
    rdz_writer content = {0};
    rdz_put_uint(&content, rdz_pattern_id(pattern), RDZ_CRC_SIZE);
    rdz_put_bytes(&content, pattern->data, pattern->size);
    rdz_writer record = {0};
    rdz_put_record(&record, RDZ_RECORD_PATTERN, 0, &content);
    rdz_writer_free(&content);
    REQUIRE(!rdz_append_record(append, &record));
    return position;
}

/* A sensor's flat pattern of 2x2 pixels, as ridgez 0.2.0 stored it, and an entry that names it. */
static void append_with_pattern(rdz_append *append, const char *name)
{
    const ridgez_buffer pattern = {(uint8_t[]){0, 2, 0, 2, 0, 0, 0, 0}, 8};
    rdz_pattern_list *list = &append->root.patterns;
    rdz_listed_pattern *listed = &list->at[list->count++];
    listed->id = rdz_pattern_id(&pattern);
    listed->first = append_pattern_record(append, &pattern);
    listed->second = append_pattern_record(append, &pattern);
    ridgez_buffer stream = stream_of(RDZ_RECORD_ALONE);
    REQUIRE(
        !rdz_append_entry(append, &(rdz_entry_record){.entry = {name, 0, rdz_pixels_hash(&dots), 0},
                                                      .pattern_id = listed->id,
                                                      .data = stream.data,
                                                      .data_size = stream.size}));
}

static bool count_bytes(void *total, const uint8_t *data, size_t size)
{
    (void)data;
    *(uint64_t *)total += size;
    return true;
}

/* Reads an entry in every way, and requires the results to agree. */
static ridgez_status read_entry(const ridgez_archive *archive, const ridgez_entry *entry)
{
    ridgez_entry_info info;
    ridgez_image image;
    ridgez_status inspected = ridgez_archive_inspect(archive, entry, &info);
    ridgez_status status = ridgez_archive_read(archive, entry, &options, &image);
    bool is_bytes = !inspected && info.content == RIDGEZ_CONTENT_BYTES;
    if (status)
        REQUIRE(!image.bitmap.bits);
    else if (!is_bytes)
        REQUIRE(!inspected && info.width == ridgez_image_width(&image));
    if (!inspected && info.content != RIDGEZ_CONTENT_IMAGE) {
        uint64_t size = 0;
        status = ridgez_archive_read_file(archive, entry, &options, count_bytes, &size);
        REQUIRE(status || !is_bytes || size == info.file_size);
    }
    REQUIRE(status != RIDGEZ_ERROR_MEMORY && status != RIDGEZ_ERROR_IO);
    REQUIRE(info.depth <= RIDGEZ_MAX_DEPTH);
    ridgez_image_free(&image);
    return status;
}

/* Returns the first failure among the entries, or else RIDGEZ_ERROR_DAMAGED if the index was
 * damaged. */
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
        if (!first)
            first = status;
    }
    if (count <= MAX_READS) {
        const ridgez_archive_options checking = {.max_pixels = options.max_pixels};
        ridgez_status checked = ridgez_archive_check(archive, &checking, NULL);
        REQUIRE(checked || !first);
    }
    if (first)
        return first;
    bool is_sound = ridgez_archive_get_health(archive) == RIDGEZ_ARCHIVE_SOUND;
    return is_sound ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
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
    bool added = !rdz_append_begin(&append, fd, old) &&
                 append_dots(&append, "new", RDZ_RECORD_ALONE, 0) && !rdz_append_commit(&append);
    rdz_append_end(&append);
    if (!added)
        return;
    ridgez_archive *archive;
    ridgez_entry entry;
    ridgez_image image;
    REQUIRE(!rdz_archive_adopt(dup(fd), "", &archive));
    REQUIRE(!ridgez_archive_find(archive, "new", &entry));
    REQUIRE(!ridgez_archive_read(archive, &entry, &options, &image));
    REQUIRE(ridgez_image_equal(&image, &dots));
    require_entries_of(old, archive);
    ridgez_image_free(&image);
    ridgez_archive_close(archive);
}

/* Whatever the archive holds, a repaired copy of all but its first file must be sound. The copy
 * starts as a file with these bytes, if there are any. */
static void copy_and_check(ridgez_archive *from, ridgez_buffer start)
{
    const ridgez_archive_options repairing = {.max_pixels = options.max_pixels, .repair = true};
    const char *folder = getenv("TMPDIR");
    char path[4096];
    snprintf(path, sizeof path, "%s/fuzzed-%ld.rdza", folder ? folder : ".", (long)getpid());
    const ridgez_entry *entries;
    size_t count;
    if (ridgez_archive_list(from, &entries, &count) || count < 2 || count > MAX_READS)
        return;
    if (start.size) {
        FILE *file = fopen(path, "wb");
        REQUIRE(file && fwrite(start.data, start.size, 1, file) == 1 && !fclose(file));
    }
    ridgez_archive_writer *writer;
    ridgez_status status =
        ridgez_archive_begin(path, RIDGEZ_ARCHIVE_CHANGE_OR_CREATE, &repairing, &writer);
    REQUIRE(!status || start.size);
    if (!status) {
        ridgez_archive_copy(writer, from, entries + 1, count - 1);
        status = ridgez_archive_commit(writer);
    }
    ridgez_archive_end(writer);
    ridgez_archive *copy = NULL;
    if (!status) {
        REQUIRE(!ridgez_archive_open(path, &copy));
        REQUIRE(!ridgez_archive_check(copy, &repairing, NULL));
    }
    ridgez_archive_close(copy);
    unlink(path);
}

/* The mirror is the input with a few more bytes damaged, at an offset that its CRC chooses. */
static void repair_a_mirror(ridgez_archive *archive, const uint8_t *data, size_t size)
{
    ridgez_buffer mirror;
    REQUIRE(!rdz_buffer_copy(&mirror, data, size));
    size_t offset = crc32_z(0, data, size) % size;
    for (size_t i = offset; i < offset + DAMAGED_BYTES && i < size; i++)
        mirror.data[i] ^= 0x55;
    copy_and_check(archive, mirror);
    ridgez_buffer_free(&mirror);
}

static ridgez_status run(const uint8_t *data, size_t size)
{
    fuzz_file file = fuzz_file_of(data, size);
    ridgez_archive *archive;
    ridgez_status status = ridgez_archive_open(file.path, &archive);
    if (status)
        return status;
    status = read_all(archive);
    copy_and_check(archive, (ridgez_buffer){0});
    repair_a_mirror(archive, data, size);
    add_and_read_back(file.fd, archive);
    ridgez_archive_close(archive);
    return status;
}

static void commit_and_take(rdz_append *append, fuzz_seed_taker *take, void *context)
{
    static uint8_t bytes[1 << 14];
    REQUIRE(!rdz_append_commit(append) && append->file.end <= sizeof bytes);
    size_t size = (size_t)append->file.end;
    REQUIRE(!rdz_extent_read(&append->file, 0, bytes, size));
    take(bytes, size, context);
}

/* One archive as it grows: each kind of entry, a second tree, parity, and then a tree of two
 * heights. */
static void seed(fuzz_seed_taker *take, void *context)
{
    FILE *file = tmpfile();
    rdz_append append;
    REQUIRE(file && !rdz_append_begin(&append, fileno(file), NULL));
    uint64_t position = append_dots(&append, "a", RDZ_RECORD_ALONE, 0);
    commit_and_take(&append, take, context);
    char name[16];
    for (int i = 1; i <= RIDGEZ_MAX_DEPTH; i++) {
        snprintf(name, sizeof name, "b/%d", i);
        position = append_dots(&append, name, RDZ_RECORD_CONDITIONAL, position);
    }
    commit_and_take(&append, take, context);
    append.root.parity = 30;
    append_dots(&append, "a", RDZ_RECORD_COPY, position);
    append_with_pattern(&append, "s");
    append_symbolic_link(&append, "l");
    append_folder(&append, "b/");
    append_zeros(&append, "b/notes", 2);
    commit_and_take(&append, take, context);
    append.root.parity = RIDGEZ_PARITY_NONE;
    for (int i = 0; i < RDZ_BLOCK_ROWS; i++) {
        snprintf(name, sizeof name, "c%d", i);
        append_dots(&append, name, RDZ_RECORD_COPY, position);
    }
    commit_and_take(&append, take, context);
    rdz_append_end(&append);
    fclose(file);
}

const fuzz_target fuzz_archive = {"archive", run, seed};
