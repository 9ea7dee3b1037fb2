/* The state of a training run on disk. */
#include "tools/train/checkpoint.h"

#include "lib/base/bytes.h"
#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/output.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

bool checkpoint_load(const checkpoint *state, uint64_t *step)
{
    if (access(state->path, F_OK) != 0)
        return true;
    input_file file;
    if (!input_read(state->path, UINT32_MAX, &file))
        return false;
    size_t size = state->net->size * sizeof(float);
    rdz_reader reader = {.data = file.bytes.data, .size = file.bytes.size};
    uint64_t run = rdz_get_uint(&reader, 4), saved_step = rdz_get_uint(&reader, 8);
    const uint8_t *floats = rdz_get_bytes(&reader, 3 * size);
    uLong checksum = crc32_z(0, reader.data, reader.position);
    bool good = rdz_get_uint(&reader, 4) == checksum && !reader.failed && run == state->run;
    if (good) {
        *step = saved_step;
        memcpy(state->net->parameters, floats, size);
        memcpy(state->optimizer->moments, floats + size, 2 * size);
    }
    input_free(&file);
    return good || fail(state->path, "not a checkpoint of a run with these prints and options; "
                                     "remove it to start afresh");
}

bool checkpoint_save(const checkpoint *state, uint64_t step)
{
    size_t size = state->net->size * sizeof(float);
    rdz_writer writer = {0};
    rdz_put_uint(&writer, state->run, 4);
    rdz_put_uint(&writer, step, 8);
    rdz_put_bytes(&writer, state->net->parameters, size);
    rdz_put_bytes(&writer, state->optimizer->moments, 2 * size);
    rdz_put_uint(&writer, crc32_z(0, writer.data, writer.size), 4);
    ridgez_buffer file;
    const output_rules rules = {.force = true, .unprotected = true, .only_file = true};
    bool good = check_status(state->path, rdz_writer_finish(&writer, &file)) &&
                output_save(state->path, &rules, file.data, file.size);
    ridgez_buffer_free(&file);
    return good;
}
