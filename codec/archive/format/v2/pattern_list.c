/* The records of the sensors' patterns, and their list in the index's root. */
#include "codec/archive/format/v2/pattern_list.h"

#include <zlib.h>

unsigned rdz_put_pattern_list(rdz_writer *content, uint64_t root_position,
                              const rdz_pattern_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        rdz_put_uint(content, list->at[i].id, RDZ_CRC_SIZE);
        rdz_put_distance(content, root_position, list->at[i].first);
        rdz_put_distance(content, root_position, list->at[i].second);
    }
    return (unsigned)list->count;
}

bool rdz_get_pattern_list(rdz_record *root, rdz_pattern_list *list)
{
    if (root->extra > RDZ_MAX_PATTERNS)
        return false;
    list->count = root->extra;
    for (size_t i = 0; i < list->count; i++) {
        list->at[i].id = (uint32_t)rdz_get_uint(&root->content, RDZ_CRC_SIZE);
        list->at[i].first = rdz_get_distance(&root->content, root->position);
        list->at[i].second = rdz_get_distance(&root->content, root->position);
    }
    return true;
}

size_t rdz_pattern_index(const rdz_pattern_list *list, uint32_t id)
{
    size_t index = 0;
    while (index < list->count && list->at[index].id != id)
        index++;
    return index;
}

ridgez_status rdz_list_pattern_record(rdz_pattern_list *list, const rdz_record *record)
{
    uint32_t id;
    ridgez_buffer pattern;
    ridgez_status status = rdz_parse_pattern(record, &id, &pattern);
    if (status || !list)
        return status;
    size_t index = rdz_pattern_index(list, id);
    if (index < list->count)
        list->at[index].second = record->position;
    else if (list->count < RDZ_MAX_PATTERNS)
        list->at[list->count++] = (rdz_listed_pattern){id, record->position, record->position};
    return RIDGEZ_OK;
}

uint32_t rdz_pattern_id(const ridgez_buffer *pattern)
{
    return (uint32_t)crc32_z(0, pattern->data, pattern->size) | 1;
}

ridgez_status rdz_parse_pattern(const rdz_record *record, uint32_t *id, ridgez_buffer *pattern)
{
    rdz_reader in = record->content;
    *id = (uint32_t)rdz_get_uint(&in, RDZ_CRC_SIZE);
    *pattern = (ridgez_buffer){(uint8_t *)in.data + in.position, in.size - in.position};
    if (record->type != RDZ_RECORD_PATTERN || record->extra != 0 || in.failed || pattern->size == 0)
        return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}
