/* Loading a model file. */
#include "tools/common/load.h"

#include "tools/common/message.h"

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
