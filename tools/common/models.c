/* The options --level and --model, the loading of model files, and their names in a report. */
#include "tools/common/models.h"

#include "tools/common/input.h"
#include "tools/common/message.h"

#include <inttypes.h>

#define MAX_MODEL_BYTES (UINT64_C(256) << 20)

bool load_model(const char *path, ridgez_model **model)
{
    input_file file;
    *model = NULL;
    if (!path)
        return true;
    if (!input_read(path, MAX_MODEL_BYTES, &file))
        return false;
    size_t size = file.bytes.size;
    ridgez_status status = ridgez_model_load(file.bytes.data, size, model);
    input_free(&file);
    if (size == 0)
        return fail(file.name, "the file is empty");
    if (status == RIDGEZ_ERROR_FORMAT)
        return fail(file.name, "not a model file; ridgez-lab train makes them");
    return status == RIDGEZ_OK ||
           fail(file.name, "cannot load the model: %s", ridgez_status_text(status));
}

void parse_level(const option *spec, const char *value)
{
    static const ridgez_level levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT,
                                          RIDGEZ_LEVEL_BEST};
    int index;
    option choice = *spec;
    choice.target = &index;
    parse_choice(&choice, value);
    *(ridgez_level *)spec->target = levels[index];
}

void parse_model(const option *spec, const char *value)
{
    model_files *files = spec->target;
    if (files->count == 2)
        usage_error("give --model at most twice: for a plain model and for a channel model");
    files->paths[files->count++] = value;
}

bool models_load(model_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        ridgez_model *model;
        if (!load_model(files->paths[i], &model))
            return false;
        bool channel = ridgez_model_is_channel(model);
        ridgez_model **place = channel ? &files->channel : &files->plain;
        if (*place) {
            ridgez_model_free(model);
            return fail(files->paths[i], "is a second %s model; give at most one of each kind",
                        channel ? "channel" : "plain");
        }
        *place = model;
    }
    return true;
}

void models_use(const model_files *files, ridgez_options *options)
{
    options->model = files->plain ? files->plain : files->channel;
    options->second_model = files->plain ? files->channel : NULL;
}

void models_free(model_files *files)
{
    ridgez_model_free(files->plain);
    ridgez_model_free(files->channel);
    files->plain = files->channel = NULL;
}

static void model_to_json(json_writer *json, const char *key, const ridgez_model *model,
                          ridgez_level level)
{
    json_begin_object(json, key);
    json_string(json, "built_in", model ? NULL : ridgez_level_name(level));
    json_checksum(json, "checksum", model, model ? ridgez_model_checksum(model) : 0);
    json_end_object(json);
}

void models_to_json(json_writer *json, const model_files *files, ridgez_level level, bool channel)
{
    json_string(json, "level", files->count ? NULL : ridgez_level_name(level));
    json_begin_object(json, "models");
    model_to_json(json, "plain", files->plain, level);
    if (channel)
        model_to_json(json, "channel", files->channel, level);
    json_end_object(json);
}

static void describe_model(const ridgez_model *model, ridgez_level level)
{
    if (model)
        printf("by the model file with checksum %08" PRIx32, ridgez_model_checksum(model));
    else
        printf("by the built-in %s model", ridgez_level_name(level));
}

void models_describe(const model_files *files, ridgez_level level, bool channel)
{
    if (!files->count) {
        printf("Coded at level %s.\n", ridgez_level_name(level));
        return;
    }
    fputs(channel ? "Coded alone " : "Coded ", stdout);
    describe_model(files->plain, level);
    if (channel) {
        fputs(",\nand given Y ", stdout);
        describe_model(files->channel, level);
    }
    puts(".");
}
