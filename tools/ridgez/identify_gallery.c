/* Reads the prints of a gallery on all cores, and hands them to the library. */
#include "tools/common/collection.h"
#include "tools/common/path.h"
#include "tools/ridgez/archive/session.h"
#include "tools/ridgez/identify.h"

#include <stdlib.h>

typedef struct {
    ridgez_gallery *gallery;
    const coder *coding;
    atomic_bool *has_greys;
    collection files;
} gallery_loader;

static bool is_stream_name(const char *path)
{
    return strcmp(path_extension(path), STREAM_SUFFIX) == 0;
}

bool load_prints(const char *path, const coder *coding, const image_settings *settings,
                 ridgez_image *image)
{
    if (!is_stream_name(path))
        return load_unbinarized(path, settings, false, image);
    *image = (ridgez_image){0};
    input_file file;
    ridgez_info info;
    if (!read_stream(path, settings->max_pixels, &file, &info))
        return false;
    bool done = decode_stream(coding, &file, &info, image, NULL);
    input_free(&file);
    if (done)
        apply_image_settings(settings, image);
    return done;
}

void note_greys(const ridgez_image *image, atomic_bool *has_greys)
{
    for (const ridgez_image *page = image; page; page = page->next)
        if (page->kind != RIDGEZ_KIND_BILEVEL)
            *has_greys = true;
}

char *page_name(const char *file, const ridgez_image *image, size_t number)
{
    return image->next ? format_text("%s:%zu", file, number) : format_text("%s", file);
}

/* Without --binarize the library binarizes a grey page itself, by the default method. */
static ridgez_status add_page(ridgez_gallery *gallery, const char *name, const ridgez_image *page,
                              const image_settings *settings)
{
    ridgez_image single = *page;
    single.next = NULL;
    if (settings->ppi.unit)
        single.resolution = settings->ppi;
    if (!settings->binarize || page->kind == RIDGEZ_KIND_BILEVEL)
        return ridgez_gallery_add(gallery, name, &single);
    const ridgez_binarize_options how = binarize_options(settings, NULL);
    ridgez_image bilevel;
    ridgez_status status = ridgez_binarize(&single, &how, &bilevel);
    if (status == RIDGEZ_ERROR_NO_FINGER) {
        warning(name, "shows no finger, so it is left out of the gallery");
        return RIDGEZ_OK;
    }
    if (!status)
        status = ridgez_gallery_add(gallery, name, &bilevel);
    ridgez_image_free(&bilevel);
    return status;
}

static ridgez_status add_pages(const gallery_loader *loader, const char *file,
                               const ridgez_image *image, const image_settings *settings)
{
    note_greys(image, loader->has_greys);
    ridgez_status status = RIDGEZ_OK;
    size_t number = 1;
    for (const ridgez_image *page = image; page && !status; page = page->next, number++) {
        char *name = page_name(file, image, number);
        status = name ? add_page(loader->gallery, name, page, settings) : RIDGEZ_ERROR_MEMORY;
        free(name);
    }
    return status;
}

static bool add_file(const gallery_loader *loader, const char *path, const image_settings *settings)
{
    ridgez_image image;
    if (!load_prints(path, loader->coding, settings, &image))
        return false;
    ridgez_status status = add_pages(loader, path, &image, settings);
    ridgez_image_free(&image);
    return check_status(input_name(path), status);
}

static bool add_listed(void *context, size_t index, void *result)
{
    (void)result;
    const gallery_loader *loader = context;
    const print_entry *entry = &loader->files.entries[index];
    const image_settings settings = collection_settings(entry, &loader->coding->images);
    return add_file(loader, entry->path, &settings);
}

static bool add_files(gallery_loader *loader, const char *path)
{
    char *paths[] = {(char *)path};
    bool done = collection_list((operands){paths, 1}, &loader->files) &&
                coder_run(loader->coding, (job_list){.count = loader->files.count,
                                                     .label = "analysing the gallery",
                                                     .context = loader,
                                                     .work = add_listed});
    collection_free(&loader->files);
    return done;
}

/* An archive may hold notes and other files beside its prints. */
static ridgez_status add_entry(void *context, const ridgez_visit *visit)
{
    const gallery_loader *loader = context;
    if (!visit->image)
        return RIDGEZ_OK;
    return add_pages(loader, visit->entry->name, visit->image, &loader->coding->images);
}

static bool add_archive(gallery_loader *loader, const char *path)
{
    const coder *coding = loader->coding;
    session reading = {.path = path,
                       .options.image_only = true,
                       .images.max_pixels = coding->images.max_pixels,
                       .threads = coding->threads};
    const ridgez_entry *entries;
    size_t count;
    bool done = session_open(&reading) &&
                session_check(&reading, ridgez_archive_list(reading.archive, &entries, &count));
    if (done) {
        bool is_whole = session_check_health(&reading);
        ridgez_status status = ridgez_archive_visit(reading.archive, entries, count,
                                                    &reading.options, add_entry, loader);
        done = session_check_events(&reading, status) && is_whole;
    }
    return session_close(&reading) && done;
}

/* Whether the path is one file of prints, or one image of it, and so is no folder or manifest. A
 * look into a pipe would take bytes from it, so a pipe counts as a manifest. */
static bool is_single_file(const char *path, const image_settings *settings)
{
    size_t length;
    if (picked_page(path, &length) || is_stream_name(path))
        return true;
    struct stat status;
    if (path_is_standard(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (settings->raw_width &&
        (uint64_t)status.st_size == (uint64_t)settings->raw_width * settings->raw_height)
        return true;
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    uint8_t head[RIDGEZ_SIGNATURE_SIZE];
    size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return ridgez_format_detect(head, size) != RIDGEZ_FORMAT_UNKNOWN;
}

bool gallery_load(ridgez_gallery *gallery, const char *path, const coder *coding,
                  atomic_bool *has_greys)
{
    gallery_loader loader = {.gallery = gallery, .coding = coding, .has_greys = has_greys};
    bool is_archive;
    if (!probe_for_archive(path, &is_archive))
        return false;
    if (is_archive)
        return add_archive(&loader, path);
    if (is_single_file(path, &coding->images))
        return add_file(&loader, path, &coding->images);
    return add_files(&loader, path);
}
