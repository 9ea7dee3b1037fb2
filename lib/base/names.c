/* The library's fixed words: its version, the names of the levels, and a phrase for each status. */
#include <ridgez.h>

const char *ridgez_version(void)
{
    return PACKAGE_VERSION;
}

const char *ridgez_level_name(ridgez_level level)
{
    switch (level) {
    case RIDGEZ_LEVEL_FAST:
        return "fast";
    case RIDGEZ_LEVEL_DEFAULT:
        return "default";
    case RIDGEZ_LEVEL_BEST:
        return "best";
    }
    return NULL;
}

const char *ridgez_status_text(ridgez_status status)
{
    switch (status) {
    case RIDGEZ_OK:
        return "success";
    case RIDGEZ_ERROR_MEMORY:
        return "out of memory";
    case RIDGEZ_ERROR_ARGUMENT:
        return "invalid argument";
    case RIDGEZ_ERROR_IO:
        return "cannot read or write";
    case RIDGEZ_ERROR_FORMAT:
        return "file format not recognized";
    case RIDGEZ_ERROR_DAMAGED:
        return "damaged or truncated";
    case RIDGEZ_ERROR_UNSUPPORTED:
        return "unsupported by this version of ridgez; a newer one may read it";
    case RIDGEZ_ERROR_LIMIT:
        return "over the size limit";
    case RIDGEZ_ERROR_NOT_BILEVEL:
        return "not bi-level: the image has more than two values";
    case RIDGEZ_ERROR_NEED_MODEL:
        return "missing model: the stream was coded with a model file";
    case RIDGEZ_ERROR_WRONG_MODEL:
        return "wrong model";
    case RIDGEZ_ERROR_NEED_REFERENCE:
        return "missing reference: the stream was coded by another print";
    case RIDGEZ_ERROR_WRONG_REFERENCE:
        return "wrong reference: the stream was coded by a different print";
    case RIDGEZ_ERROR_CPU:
        return "RIDGEZ_CPU names kernels that this build or this CPU lacks";
    case RIDGEZ_ERROR_NOT_FOUND:
        return "not found";
    case RIDGEZ_ERROR_CANCELLED:
        return "cancelled";
    case RIDGEZ_ERROR_NO_FINGER:
        return "no finger was found";
    case RIDGEZ_ERROR_EXISTS:
        return "the archive has another file of that name";
    case RIDGEZ_ERROR_INCOMPLETE:
        return "entries may be missing from the archive";
    }
    return "unknown status";
}
