/* ARCHIVES: records, and the entries among them. */
#include "record.h"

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

/* Leaves the stream in the record's content. */
static Entry *take_entry(Record *record, Int *reference)
{
    require(record->kind <= COPY && record->extra < 1024, "not an entry");
    Bytes *in = &record->content;
    Entry *entry = allocate(1, sizeof *entry);
    entry->kind = record->kind;
    entry->permissions = record->extra % 512;
    uint64_t t = take_varint(in);
    entry->seconds = t % 2 == 0 ? (Int)(t / 2) : -1 - (Int)(t / 2);
    if (record->extra >= 512)
        entry->nanoseconds = take_unsigned(in, 32);
    require(entry->nanoseconds < 1000000000, "too many nanoseconds");
    entry->hash = take_unsigned(in, 24);
    *reference = record->kind == ALONE ? 0 : take_distance(in, record);
    entry->name = take_name(in);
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

Entry *decode_entry(Bytes file, Int position, Supplies supplies)
{
    Record record = record_at(file, position);
    Entry *entry = take_entry(&record, &position);
    Bytes stream = take_rest(&record.content);
    if (entry->kind == ALONE) {
        entry->pages = decode_stream(stream, supplies);
    } else {
        const Entry *reference = decode_entry(file, position, supplies);
        entry->depth = reference->depth + (entry->kind == CONDITIONAL);
        require(reference->kind != COPY && entry->depth <= 4, "bad reference");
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
