/* ARCHIVES: records, and the entries among them. */
#include "record.h"
#include <string.h>

Record record_at(Bytes file, Int position)
{
    file.at = position;
    require(take_unsigned(&file, 8) == 0xB7, "no record begins where one should");
    Int n = take_varint_in(&file, 2, file.size);
    take_crc(&file, position, 16, "the CRC of a record's length fails");
    Int type = take_unsigned(&file, 16);
    Bytes content = take(&file, n - 2);
    take_crc(&file, position, 32, "a record's CRC fails");
    return (Record){position, file.at, type / 4096, type % 4096, content};
}

Int take_distance(Bytes *in, const Record *from)
{
    return from->start - take_varint_in(in, 1, from->start);
}

const char *take_name(Bytes *in)
{
    const char *name = (const char *)in->data + in->at;
    Int length = 0;
    while (take_unsigned(in, 8) != 0)
        length++;
    require(length >= 1 && length <= 4095, "a name's length is out of range");
    return name;
}

static bool has_chunks(const Entry *entry)
{
    return entry->kind == FILE_OF_BYTES && !(entry->flags & 128);
}

/* Leaves the stream in the record's content. */
static Entry *take_entry(Record *record, Int *reference)
{
    require(is_entry(record->kind), "not an entry");
    Bytes *in = &record->content;
    Entry *entry = allocate(1, sizeof *entry);
    entry->kind = record->kind;
    entry->permissions = record->extra % 512;
    entry->flags = record->extra % 2048 >= 1024 ? take_unsigned(in, 8) : 0;
    require(!(entry->flags & 128) || (entry->kind == FILE_OF_BYTES && !(entry->flags & (8 | 16))),
            "a stream of bytes is out of place");
    require(!(entry->flags & 16) || entry->kind == FILE_OF_BYTES, "a link of the wrong kind");
    require(!(entry->flags & (32 | 64)) || entry->kind == FOLDER,
            "only a folder is sticky or setgid");
    entry->permissions += 512 * (entry->flags / 32 % 4);
    uint64_t t = take_varint(in);
    entry->seconds = t % 2 == 0 ? (Int)(t / 2) : -1 - (Int)(t / 2);
    if (record->extra % 1024 >= 512)
        entry->nanoseconds = take_unsigned(in, 32);
    require(entry->nanoseconds < 1000000000, "too many nanoseconds");
    entry->hash = take_unsigned(in, 24);
    entry->has_source_sum = record->extra >= 2048;
    require(!entry->has_source_sum || entry->kind != FOLDER, "a folder has a source sum");
    for (int half = 0; entry->has_source_sum && half < 2; half++)
        entry->source_sum = entry->source_sum << 32 | (uint64_t)take_unsigned(in, 32);
    *reference =
        record->kind == CONDITIONAL || record->kind == COPY ? take_distance(in, record) : 0;
    if (entry->flags & 4)
        entry->pattern = take_unsigned(in, 32);
    entry->name = take_name(in);
    require((entry->name[strlen(entry->name) - 1] == '/') == (entry->kind == FOLDER),
            "only a folder's name ends in a slash");
    if (has_chunks(entry) || entry->flags & 8)
        entry->file_size = take_varint_in(in, 0, power(40));
    if (has_chunks(entry)) {
        require(!(entry->flags & 16) || (entry->file_size >= 1 && entry->file_size <= 4095),
                "a link's target is out of range");
        entry->file_crc = take_unsigned(in, 32);
        entry->chunk_bytes = take_varint_in(in, 0, record->start);
    }
    return entry;
}

const char *name_of_entry(Record record)
{
    Int reference;
    return take_entry(&record, &reference)->name;
}

static Int image_hash(const Page *pages)
{
    Int size = 0;
    for (const Page *page = pages; page; page = page->next)
        size += 4;
    uint8_t *checksums = allocate(size, 1), *next = checksums;
    for (const Page *page = pages; page; page = page->next)
        for (Int byte = 3; byte >= 0; byte--)
            *next++ = (uint8_t)(bitmap_checksum(page->bitmap) >> (8 * byte));
    return mod(crc(checksums, size), power(24));
}

static void copy_bitmaps(Page *to, const Page *from)
{
    for (; to && from; to = to->next, from = from->next)
        to->bitmap = from->bitmap;
    require(!to && !from, "a copy has the wrong number of pages");
}

static void read_chunk(Bytes stored, Int size, uint8_t *out)
{
    require(stored.size <= size, "a chunk is stored in more bytes than it has");
    uint8_t *bytes = allocate(stored.size + 1, 1);
    for (Int i = 0; i < stored.size; i++)
        bytes[i] = (uint8_t)mod(stored.data[i] - 1, 256);
    Bytes chunk = {.data = bytes, .size = stored.size};
    memcpy(out, stored.size == size ? bytes : inflated(chunk, size).data, (size_t)size);
}

static Page *read_chunks(Bytes file, Int start, const Entry *entry, Bytes last)
{
    const Int whole = 262144;
    uint8_t *bytes = allocate(entry->file_size + 1, 1);
    Int at = start - entry->chunk_bytes, done = 0;
    for (; entry->file_size - done > whole; done += whole) {
        Record chunk = record_at(file, at);
        require(chunk.kind == CHUNK && chunk.extra == 0, "not a chunk");
        read_chunk(take_rest(&chunk.content), whole, bytes + done);
        at = chunk.end;
    }
    require(at == start, "the chunks do not end at their entry");
    read_chunk(last, entry->file_size - done, bytes + done);
    require(crc(bytes, entry->file_size) == entry->file_crc &&
                entry->hash == mod(entry->file_crc, power(24)),
            "a file's CRC fails");
    Page *page = allocate(1, sizeof *page);
    page->is_bytes = true;
    page->bytes = (Bytes){.data = bytes, .size = entry->file_size};
    return page;
}

static Page *read_stream_of_bytes(const Entry *entry, Bytes stream, Supplies supplies)
{
    Page *page = decode_stream(stream, supplies);
    require(page->is_bytes, "an entry's stream is not of form 14");
    require(entry->hash == mod(page->file_crc, power(24)), "a file's hash fails");
    return page;
}

void take_patterns(Bytes file, Record *root, Patterns *patterns)
{
    require(root->kind == ROOT && root->extra <= 511, "not a root");
    if (root->extra >= 256)
        require(take_unsigned(&root->content, 8) <= 100, "too great a share of parity");
    patterns->count = root->extra % 256;
    for (Int i = 0; i < patterns->count; i++) {
        Int id = patterns->ids[i] = take_unsigned(&root->content, 32);
        for (Int copy = 0; copy < 2; copy++) {
            Record record = record_at(file, take_distance(&root->content, root));
            require(record.kind == PATTERN && record.extra == 0 &&
                        take_unsigned(&record.content, 32) == id,
                    "not the pattern that the root lists");
            Bytes bytes = patterns->bytes[i] = take_rest(&record.content);
            require((crc(bytes.data, bytes.size) | 1) == id, "a pattern's CRC fails");
        }
    }
}

static const Bytes *pattern_of(const Entry *entry, const Patterns *patterns)
{
    for (Int i = 0; i < patterns->count; i++)
        if (patterns->ids[i] == entry->pattern)
            return &patterns->bytes[i];
    require(!(entry->flags & 4), "the root lacks a pattern");
    return NULL;
}

Entry *decode_entry(Bytes file, Int position, const Patterns *patterns, Supplies supplies)
{
    Record record = record_at(file, position);
    Entry *entry = take_entry(&record, &position);
    Bytes stream = take_rest(&record.content);
    if (has_chunks(entry))
        entry->pages = read_chunks(file, record.start, entry, stream);
    else if (entry->kind == FILE_OF_BYTES)
        entry->pages = read_stream_of_bytes(entry, stream, supplies);
    if (entry->kind > COPY)
        return entry;
    supplies.pattern = pattern_of(entry, patterns);
    if (entry->kind == ALONE) {
        entry->pages = decode_stream(stream, supplies);
    } else {
        const Entry *reference = decode_entry(file, position, patterns, supplies);
        entry->depth = reference->depth + (entry->kind == CONDITIONAL);
        require(reference->kind <= CONDITIONAL && entry->depth <= 4, "bad reference");
        if (entry->kind == CONDITIONAL)
            supplies.given = &reference->pages->bitmap;
        entry->pages = decode_stream(stream, supplies);
        if (entry->kind == COPY)
            copy_bitmaps(entry->pages, reference->pages);
    }
    /* The format asks this only of a copy, but the writer is on trial too. */
    require(image_hash(entry->pages) == entry->hash, "an image's hash fails");
    return entry;
}
