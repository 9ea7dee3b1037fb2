/* Loading images, with the options that bear on them. */
#include "tools/common/load.h"

#include "tools/common/message.h"

#include <math.h>
#include <ridgez.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILE_BYTES_PER_PIXEL 8 /* of 16-bit RGBA */
#define MAX_PPI 100000

void parse_binarize(const option *spec, const char *value)
{
    image_settings *settings = spec->target;
    option method = *spec;
    method.target = &settings->method;
    parse_choice(&method, value);
    settings->binarize = true;
}

/* Exact to four decimals. */
static bool parse_ratio(const char *text, char **end, ridgez_ratio *ratio)
{
    double value = strtod(text, end);
    if (!(value >= 1 && value <= MAX_PPI))
        return false;
    *ratio = (ridgez_ratio){(uint32_t)lround(value * 10000), 10000};
    while (ratio->denominator > 1 && ratio->numerator % 10 == 0)
        *ratio = (ridgez_ratio){ratio->numerator / 10, ratio->denominator / 10};
    return true;
}

void parse_ppi(const option *spec, const char *value)
{
    ridgez_resolution ppi = {.unit = RIDGEZ_UNIT_INCH};
    char *end;
    /* strtod would take 0x1f4 for one number. */
    bool valid = value[0] != '0' && parse_ratio(value, &end, &ppi.x);
    ppi.y = ppi.x;
    if (valid && (*end == 'x' || *end == 'X'))
        valid = parse_ratio(end + 1, &end, &ppi.y);
    if (!valid || *end)
        usage_error("--ppi takes a number from 1 to %d, or two as in 500x1000, not '%s'", MAX_PPI,
                    value);
    *(ridgez_resolution *)spec->target = ppi;
}

static bool parse_side(const char *text, char **end, uint32_t *side)
{
    unsigned long value = strtoul(text, end, 10);
    *side = (uint32_t)value;
    return value >= 1 && value <= RIDGEZ_MAX_SIDE;
}

void parse_raw(const option *spec, const char *value)
{
    image_settings *settings = spec->target;
    char *end;
    if (!parse_side(value, &end, &settings->raw_width) || (*end != 'x' && *end != 'X') ||
        !parse_side(end + 1, &end, &settings->raw_height) || *end)
        usage_error("--raw takes a width and a height from 1 to %d, as in 256x360, not '%s'",
                    RIDGEZ_MAX_SIDE, value);
}

ridgez_read_options read_options(const image_settings *settings, const ridgez_monitor *monitor)
{
    return (ridgez_read_options){.max_pixels = settings->max_pixels,
                                 .monitor = monitor,
                                 .bilevel_only = !settings->greys && !settings->binarize,
                                 .raw_width = settings->raw_width,
                                 .raw_height = settings->raw_height};
}

ridgez_binarize_options binarize_options(const image_settings *settings,
                                         const ridgez_monitor *monitor)
{
    return (ridgez_binarize_options){.method = (ridgez_binarize_method)settings->method,
                                     .no_mask = settings->no_mask,
                                     .invert = settings->invert,
                                     .resolution = settings->ppi,
                                     .monitor = monitor};
}

void binarizer_to_json(json_writer *json, const image_settings *settings)
{
    static const char *const methods[] = {"local", "ridge", "otsu"};
    json_string(json, "binarizer", settings->binarize ? methods[settings->method] : NULL);
    if (settings->binarize) {
        json_bool(json, "binarizer_no_mask", settings->no_mask);
        json_bool(json, "binarizer_invert", settings->invert);
    }
}

void apply_image_settings(const image_settings *settings, ridgez_image *image)
{
    for (ridgez_image *page = image; page; page = page->next) {
        if (settings->ppi.unit)
            page->resolution = settings->ppi;
        if (settings->strip)
            ridgez_buffer_free(&page->text);
    }
}

bool check_image_read(const file_monitor *monitor, const input_file *file, ridgez_status status)
{
    ridgez_info info;
    if (status == RIDGEZ_ERROR_FORMAT &&
        (ridgez_is_archive(file->bytes.data, file->bytes.size) ||
         ridgez_inspect(file->bytes.data, file->bytes.size, &info) != RIDGEZ_ERROR_FORMAT))
        return fail(file->name, "is already compressed by ridgez, so it is not an image");
    if (status == RIDGEZ_ERROR_FORMAT && strstr(monitor->cause, "not an image"))
        return fail(file->name, "%s; if it is a sensor's bare pixels, give --raw WxH",
                    monitor->cause);
    if (status == RIDGEZ_ERROR_NOT_BILEVEL)
        return fail(file->name,
                    "%s; --binarize makes a bi-level print of it, discarding the grey levels",
                    ridgez_status_text(status));
    /* The limits on a side and on text are fixed, and their messages end otherwise. */
    const char *last_word = strrchr(monitor->cause, ' ');
    if (status == RIDGEZ_ERROR_LIMIT && last_word && strcmp(last_word, " pixels") == 0)
        return fail(file->name, "%s; --max-pixels raises the limit", monitor->cause);
    return check_monitored(monitor, status);
}

/* Comments and blank lines may push a PNM's signature past the first bytes. */
static bool may_be_image(const input_file *file)
{
    const uint8_t *start = file->bytes.data;
    if (ridgez_format_detect(start, file->bytes.size) ||
        (file->bytes.size && *start && strchr("# \t\r\n\xef", *start)))
        return true;
    file_monitor told;
    ridgez_read_options options = {.monitor = monitor_file(&told, file->name)};
    ridgez_image none;
    return check_image_read(&told, file,
                            ridgez_image_read(start, file->bytes.size, &options, &none));
}

bool read_image_file(const char *path, const image_settings *settings, input_file *file)
{
    return input_read_checked(path, file_size_limit(settings->max_pixels, FILE_BYTES_PER_PIXEL),
                              settings->raw_width ? NULL : may_be_image, file);
}

size_t count_pages(const ridgez_image *image)
{
    size_t count = 0;
    for (; image; image = image->next)
        count++;
    return count;
}

static bool fail_alike(const ridgez_listed_image *a, const ridgez_listed_image *b)
{
    return a->status && a->status == b->status && strcmp(a->cause, b->cause) == 0;
}

bool check_listed_image(const input_file *file, const ridgez_image_list *list, size_t number,
                        bool picked)
{
    const ridgez_listed_image *listed = &list->images[number - 1];
    if (!listed->status)
        return true;
    if (!picked && number > 1 && fail_alike(listed, listed - 1))
        return false;
    size_t last = number;
    while (!picked && last < list->count && fail_alike(listed, &list->images[last]))
        last++;
    file_monitor told;
    monitor_file(&told, file->name);
    if (list->count == 1)
        snprintf(told.cause, sizeof told.cause, "%s", listed->cause);
    else if (last > number)
        snprintf(told.cause, sizeof told.cause, "images %zu to %zu: %s", number, last,
                 listed->cause);
    else
        snprintf(told.cause, sizeof told.cause, "image %zu: %s", number, listed->cause);
    return check_image_read(&told, file, listed->status);
}

bool list_images(const input_file *file, const image_settings *settings, size_t picked,
                 ridgez_image_list *list)
{
    file_monitor told;
    ridgez_read_options options = read_options(settings, monitor_file(&told, file->name));
    if (picked) /* the other images may be of any kind */
        options.bilevel_only = false;
    ridgez_status status =
        ridgez_image_read_list(file->bytes.data, file->bytes.size, &options, list);
    if (!check_image_read(&told, file, status))
        return false;
    for (size_t i = 0; i < list->count; i++)
        apply_image_settings(settings, &list->images[i].page);
    return picked <= list->count ||
           fail(file->name, "has no image %zu; the last is %zu", picked, list->count);
}

/* Moves a page to the end of an image whose last page so far is `*last`, if it has any. */
static bool append_page(ridgez_image *page, ridgez_image *image, ridgez_image **last)
{
    ridgez_image *place = *last ? malloc(sizeof *place) : image;
    if (!place)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    *place = *page;
    *page = (ridgez_image){0};
    if (*last)
        (*last)->next = place;
    *last = place;
    return true;
}

/* Makes one image of the picked page, or of all that could be read. */
static bool join_pages(const input_file *file, const image_settings *settings, size_t picked,
                       ridgez_image_list *list, ridgez_image *image)
{
    ridgez_image *last = NULL;
    bool complete = true;
    for (size_t number = 1; number <= list->count; number++) {
        if (picked && number != picked)
            continue;
        if (!check_listed_image(file, list, number, picked))
            complete = false;
        else if (!append_page(&list->images[number - 1].page, image, &last))
            return false;
    }
    if (!complete && settings->left_out)
        *settings->left_out = true;
    return last && (complete || settings->left_out);
}

static bool is_bilevel(const ridgez_image *image)
{
    while (image && image->kind == RIDGEZ_KIND_BILEVEL)
        image = image->next;
    return !image;
}

static bool check_single(const input_file *file, size_t count)
{
    return count == 1 ||
           fail(file->name,
                "has %zu images, but a single print is needed here; pick one as %s:1 to %s:%zu",
                count, file->path, file->path, count);
}

/* With `picked` 0 it takes all pages, and with `single` there must then be only one. */
static bool parse_pages(const input_file *file, const image_settings *settings, size_t picked,
                        bool single, ridgez_image *image)
{
    *image = (ridgez_image){0};
    ridgez_image_list list;
    bool good = list_images(file, settings, picked, &list) &&
                (picked || !single || check_single(file, list.count)) &&
                join_pages(file, settings, picked, &list, image);
    ridgez_image_list_free(&list);
    file_monitor told;
    monitor_file(&told, file->name);
    if (good && !settings->greys && !settings->binarize && !is_bilevel(image))
        good = check_image_read(&told, file, RIDGEZ_ERROR_NOT_BILEVEL);
    if (good && settings->binarize && !is_bilevel(image)) {
        ridgez_image greys = *image;
        ridgez_binarize_options how = binarize_options(settings, &told.monitor);
        *image = (ridgez_image){0};
        good = check_monitored(&told, ridgez_binarize(&greys, &how, image));
        ridgez_image_free(&greys);
    }
    if (!good)
        ridgez_image_free(image);
    return good;
}

bool parse_image(const input_file *file, const image_settings *settings, ridgez_image *image)
{
    return parse_pages(file, settings, 0, false, image);
}

bool parse_print(const input_file *file, const image_settings *settings, size_t picked,
                 ridgez_image *image)
{
    return parse_pages(file, settings, picked, true, image);
}

size_t picked_page(const char *path, size_t *length)
{
    const char *colon = strrchr(path, ':');
    struct stat status;
    bool picks = colon && colon != path && !colon[1 + strspn(colon + 1, "0123456789")] &&
                 lstat(path, &status) != 0;
    size_t number = picks ? strtoul(colon + 1, NULL, 10) : 0;
    *length = number ? (size_t)(colon - path) : strlen(path);
    return number;
}

static bool load_pages(const char *path, const image_settings *settings, bool single,
                       ridgez_image *image)
{
    size_t length, number = picked_page(path, &length);
    char *name = format_text("%.*s", (int)length, path);
    input_file file = {0};
    *image = (ridgez_image){0};
    bool loaded = name && read_image_file(name, settings, &file) &&
                  parse_pages(&file, settings, number, single, image);
    input_free(&file);
    free(name);
    return loaded;
}

bool load_image(const char *path, const image_settings *settings, ridgez_image *image)
{
    return load_pages(path, settings, false, image);
}

bool load_print(const char *path, const image_settings *settings, ridgez_image *image)
{
    return load_pages(path, settings, true, image);
}

bool load_unbinarized(const char *path, const image_settings *settings, bool one_page,
                      ridgez_image *image)
{
    image_settings as_it_is = *settings;
    as_it_is.binarize = false;
    as_it_is.greys = true;
    return (one_page ? load_print : load_image)(path, &as_it_is, image);
}

bool binarize_if_asked(const char *path, const image_settings *settings, ridgez_image *image)
{
    if (!settings->binarize)
        return true;
    file_monitor watcher;
    ridgez_binarize_options options =
        binarize_options(settings, monitor_file(&watcher, input_name(path)));
    ridgez_image bilevel;
    ridgez_status status = ridgez_binarize(image, &options, &bilevel);
    ridgez_image_free(image);
    *image = bilevel;
    return check_monitored(&watcher, status);
}
