/* Reads and writes checkpoint files. */
#include "tools/lab/train/checkpoint.h"

#include "lib/base/bytes.h"
#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/output.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

bool checkpoint_load(const checkpoint *state)
{
    if (!state->path || access(state->path, F_OK) != 0)
        return true;
    input_file file;
    if (!input_read(state->path, UINT32_MAX, &file))
        return false;
    rdz_reader reader = {.data = file.bytes.data, .size = file.bytes.size};
    uint64_t run = rdz_get_uint(&reader, 4);
    const uint8_t *blocks[CHECKPOINT_BLOCKS];
    for (int i = 0; i < CHECKPOINT_BLOCKS; i++)
        blocks[i] = rdz_get_bytes(&reader, state->blocks[i].size);
    uLong checksum = crc32_z(0, reader.data, reader.position);
    uint64_t stored_checksum = rdz_get_uint(&reader, 4);
    bool good = !reader.failed && stored_checksum == checksum && run == state->run;
    for (int i = 0; good && i < CHECKPOINT_BLOCKS && state->blocks[i].size; i++)
        memcpy(state->blocks[i].data, blocks[i], state->blocks[i].size);
    input_free(&file);
    if (!good)
        return fail(state->path, "not a checkpoint of a run with these prints and options; "
                                 "remove it to start afresh");
    return true;
}

bool checkpoint_save(const checkpoint *state)
{
    if (!state->path)
        return true;
    rdz_writer writer = {0};
    rdz_put_uint(&writer, state->run, 4);
    for (int i = 0; i < CHECKPOINT_BLOCKS; i++)
        rdz_put_bytes(&writer, state->blocks[i].data, state->blocks[i].size);
    rdz_put_uint(&writer, crc32_z(0, writer.data, writer.size), 4);
    ridgez_buffer file;
    const output_rules rules = {.force = true, .unprotected = true, .only_file = true};
    bool good = check_status(state->path, rdz_writer_finish(&writer, &file));
    if (good)
        good = output_save(state->path, &rules, file.data, file.size);
    ridgez_buffer_free(&file);
    return good;
}
