/* Choosing the models: built-in ones by --level, or files by --model. A report records the
 * choice, since its figures rest on it. */
#ifndef TOOLS_MODELS_H
#define TOOLS_MODELS_H

#include "tools/common/command_line.h"
#include "tools/common/json.h"

#include <ridgez.h>

#define LEVEL_NAMES "fast|default|best"

option_parser parse_level;

#define OPTION_LEVEL(level)                                                                        \
    OPTION_CUSTOM(                                                                                 \
        0, "level", LEVEL_NAMES, parse_level, OPTION_TARGET(level, ridgez_level),                  \
        "choose the built-in models; best gives the\nsmallest streams, but is far slower")

/* Starts zeroed. A null model stands for the built-in one. */
typedef struct {
    const char *paths[2];
    size_t count;
    ridgez_model *plain, *channel;
} model_files;

option_parser parse_model;

#define OPTION_MODELS(files)                                                                       \
    OPTION_CUSTOM(0, "model", "FILE", parse_model, OPTION_TARGET(files, model_files),              \
                  "use a model from ridgez-lab train; give it twice\nto name both a plain and a "  \
                  "channel model")

/* Fails if both are of one kind. Free them even then. */
bool models_load(model_files *files);
void models_use(const model_files *files, ridgez_options *options);
void models_free(model_files *files);

/* A NULL path gives a NULL model. */
bool load_model(const char *path, ridgez_model **model);

/* Adds "level", which is null beside a model file, and "models". */
void models_to_json(json_writer *json, const model_files *files, ridgez_level level, bool channel);
/* Prints "Coded at level best." or the like. */
void models_describe(const model_files *files, ridgez_level level, bool channel);

#endif
