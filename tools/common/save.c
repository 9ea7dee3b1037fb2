/* Saving an image, and choosing its format and its name. */
#include "tools/common/save.h"

#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path.h"

#include <stdlib.h>
#include <string.h>

/* The formats that ridgez reads but does not write. Some have several extensions. */
#define READ_ONLY_EXTENSIONS "wsq|jpg|jpeg|jp2|j2k|an2|eft|ebts|nist|fir|iso|raw"

void parse_format(const option *spec, const char *value)
{
    ridgez_format *format = spec->target;
    *format = ridgez_format_parse(value + (*value == '.'));
    if (!*format)
        usage_error("unknown image format '%s'", value);
    if (!ridgez_format_writable(*format))
        usage_error("ridgez reads %s files, but does not write them", ridgez_format_name(*format));
}

static ridgez_format format_of_extension(const char *path)
{
    const char *extension = path_extension(path);
    return *extension ? ridgez_format_parse(extension + 1) : RIDGEZ_FORMAT_UNKNOWN;
}

/* An extension does not tell a plain PBM from a raw one. */
static bool share_extension(ridgez_format a, ridgez_format b)
{
    return a && b && strcmp(ridgez_format_extension(a), ridgez_format_extension(b)) == 0;
}

ridgez_format format_for_path(const char *path, const ridgez_image *image)
{
    ridgez_format named = format_of_extension(path);
    if (ridgez_format_writable(named) && !share_extension(named, image->format))
        return named;
    if (ridgez_format_writable(image->format))
        return image->format;
    if (!image->format && image->kind == RIDGEZ_KIND_BILEVEL && !image->palette.maxval)
        return RIDGEZ_FORMAT_PBM;
    return image->next ? RIDGEZ_FORMAT_TIFF : RIDGEZ_FORMAT_PNG;
}

void check_image_name(const char *path)
{
    const char *extension = path ? path_extension(path) : "";
    if (*extension &&
        choice_index(READ_ONLY_EXTENSIONS "|jxl|gif|webp|pdf|svg", extension + 1) >= 0)
        usage_error("cannot write %s files", extension);
}

/* Whether somebody might be able to reach the picture who may not read the print. */
static bool is_private(const char *print, const char *picture)
{
    const mode_t everybody = S_IRGRP | S_IROTH;
    const char *source = path_is_standard(print) ? "/dev/stdin" : print;
    struct stat status;
    if (stat(source, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    rdz_access access;
    rdz_access_of_path(source, &status, &access);
    rdz_access_withhold(&access, (mode_t)ridgez_path_hidden(source, picture));
    return (rdz_access_least(&access) & everybody) != everybody;
}

bool prepare_picture(const char *path, char *const prints[2], output_rules *rules)
{
    ridgez_format named = format_of_extension(path);
    check_image_name(path);
    if (path_is_standard(path) || (named && named != RIDGEZ_FORMAT_PNG))
        usage_error("the picture can only be written to a PNG file");
    for (int i = 0; i < 2; i++) {
        size_t length;
        picked_page(prints[i], &length);
        char *print = format_text("%.*s", (int)length, prints[i]);
        bool good = print && protect_input(print);
        if (good && is_private(print, path))
            rules->like = &output_private;
        free(print);
        if (!good)
            return false;
    }
    return output_allowed(path, rules);
}

char *path_for_format(const char *path, ridgez_format format)
{
    ridgez_format named = format_of_extension(path);
    if (share_extension(named, format))
        return format_text("%s", path);
    const char *end = path_extension(path);
    if (!named && *end && choice_index(READ_ONLY_EXTENSIONS, end + 1) < 0)
        end = strchr(end, 0);
    return format_text("%.*s.%s", (int)(end - path), path, ridgez_format_extension(format));
}

bool save_image(const char *path, const output_rules *rules, const ridgez_image *image,
                ridgez_format format)
{
    file_monitor told;
    const ridgez_monitor *monitor = monitor_file(&told, output_name(path, rules));
    ridgez_buffer file;
    bool saved = check_monitored(&told, ridgez_image_write(image, format, monitor, &file)) &&
                 output_save(path, rules, file.data, file.size);
    ridgez_buffer_free(&file);
    return saved;
}
