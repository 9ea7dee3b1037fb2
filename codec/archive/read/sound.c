/* Checking the stored bytes of an entry. Reading its chain has checked the CRC of each entry's
 * record, so only the links between those and the chunks are left. */
#include "codec/archive/read/sound.h"

/* If bytes are missing from the file, a distance may lead to another entry than was meant. A stream
 * knows only the first page of its reference, whereas a hash is of all pages. */
static bool is_meant_reference(const rdz_summary *entry, const rdz_summary *reference)
{
    uint32_t hash = reference->stored.entry.hash;
    if (entry->stored.type == RDZ_RECORD_COPY)
        return hash == entry->stored.entry.hash;
    return reference->pages > 1 || hash == rdz_page_hash(entry->reference_checksum);
}

static bool are_chunks_sound(rdz_task *task, const ridgez_archive *archive,
                             const rdz_entry_record *stored)
{
    rdz_extent before_entry = rdz_extent_up_to(&archive->file, stored->entry.position);
    uint64_t position = before_entry.end - stored->chunk_bytes;
    while (position < before_entry.end) {
        rdz_record record;
        ridgez_status status = rdz_recover_record(&before_entry, position, NULL, &record);
        position += record.bytes.size;
        ridgez_buffer_free(&record.bytes);
        if (status || record.corrected || record.type != RDZ_RECORD_CHUNK)
            return false;
        if (rdz_task_advance(task, 0) != RIDGEZ_OK)
            return false;
    }
    return true;
}

bool rdz_chain_is_sound(rdz_task *task, const ridgez_archive *archive, const rdz_chain *chain)
{
    if (chain->corrected)
        return false;
    for (unsigned i = 0; i < chain->length; i++) {
        const rdz_summary *entry = chain->entries[i];
        /* A sensor's pattern is no part of the chain, and has not been read. */
        if (entry->stream_status || entry->stored.pattern_id)
            return false;
        if (i > 0 && !is_meant_reference(chain->entries[i - 1], entry))
            return false;
    }
    return are_chunks_sound(task, archive, &rdz_chain_entry(chain)->stored);
}
