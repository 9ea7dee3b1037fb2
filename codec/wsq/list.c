/* Writes and reads the list of a file's WSQ images, and joins them with the rest. A list is:
 *
 *     the number of the model
 *     the number of images
 *     for each: the gap before it, its size, the size of its code, and that code
 *
 * Most files are just one image. A flag beside the model says so, and only the code follows. */
#include "codec/wsq/list.h"

#include "codec/stream/payload/jobs.h"
#include "codec/wsq/image.h"

#include <stdlib.h>
#include <string.h>

/* The format fixes all these numbers. */
enum {
    MODEL_MASK = 127,
    IS_WHOLE_FILE = 128,

    /* A print takes a byte of code for every 5 to 30 pixels. The room is for white margins, and for
     * blank images, which take almost no code at any size. */
    PIXEL_ROOM = 1 << 23,
    PIXELS_A_CODE_BYTE = 4096,
    /* A token has at most 32 bits, and stuffing may double them. */
    FILE_BYTES_A_PIXEL = 8,
    FILE_BYTES_A_CODE_BYTE = 1024,
    FILE_ROOM = 1 << 16
};

bool rdz_wsq_is_in_proportion(const rdz_wsq_totals *totals, uint64_t code_bytes)
{
    if (totals->pixels > PIXEL_ROOM + PIXELS_A_CODE_BYTE * code_bytes)
        return false;
    return totals->bytes <=
           FILE_ROOM + FILE_BYTES_A_CODE_BYTE * code_bytes + FILE_BYTES_A_PIXEL * totals->pixels;
}

void rdz_wsq_put_entry(rdz_writer *entries, const wsq_list_entry *entry)
{
    rdz_put_varint(entries, entry->gap);
    rdz_put_varint(entries, entry->size);
    rdz_put_varint(entries, entry->code_size);
    rdz_put_bytes(entries, entry->code, entry->code_size);
}

static size_t get_size(rdz_reader *in)
{
    const uint64_t size = rdz_get_varint(in);
    if (size > RIDGEZ_MAX_FILE)
        in->failed = true;
    return in->failed ? 0 : (size_t)size;
}

static wsq_list_entry get_entry(rdz_reader *in)
{
    wsq_list_entry entry;
    entry.gap = get_size(in);
    entry.size = get_size(in);
    entry.code_size = get_size(in);
    entry.code = rdz_get_bytes(in, entry.code_size);
    return entry;
}

ridgez_status rdz_wsq_make_list(const rdz_writer *entries, uint32_t count, const wsq_model *model,
                                size_t file_size, ridgez_buffer *list)
{
    const wsq_list_entry first =
        get_entry(&(rdz_reader){.data = entries->data, .size = entries->size});
    rdz_writer out = {0};
    if (first.size == file_size) {
        rdz_put_uint(&out, model->number | IS_WHOLE_FILE, 1);
        rdz_put_bytes(&out, first.code, first.code_size);
    } else {
        rdz_put_uint(&out, model->number, 1);
        rdz_put_varint(&out, count);
        rdz_put_bytes(&out, entries->data, entries->size);
    }
    return rdz_writer_finish(&out, list);
}

/* Goes through the entries of a list in either form. */
typedef struct {
    rdz_reader *in;
    unsigned model;
    bool is_whole_file;
    size_t count;
    uint32_t file_size;
} list_reader;

static list_reader start_reading(rdz_reader *in, uint32_t file_size)
{
    const unsigned first_byte = (unsigned)rdz_get_uint(in, 1);
    list_reader list = {in, first_byte & MODEL_MASK, first_byte & IS_WHOLE_FILE, 1, file_size};
    if (!list.is_whole_file)
        list.count = get_size(in);
    return list;
}

static wsq_list_entry next_entry(const list_reader *list)
{
    if (!list->is_whole_file)
        return get_entry(list->in);
    const size_t code_size = list->in->size - list->in->position;
    return (wsq_list_entry){0, list->file_size, rdz_get_bytes(list->in, code_size), code_size};
}

/* False if an entry is damaged, or the entries claim too much. */
static bool add_up_entries(const list_reader *list, rdz_wsq_totals *totals)
{
    uint64_t end = 0; /* of the latest image, in the file */
    uint64_t code_bytes = 0;
    uint64_t pixels = 0; /* of the latest image */
    size_t size = 0;     /* likewise */
    while (totals->images < list->count) {
        const wsq_list_entry entry = next_entry(list);
        if (list->in->failed || (!entry.code_size && entry.size != size))
            return false;
        if (entry.code_size)
            pixels = rdz_wsq_claimed_pixels(entry.code, entry.code_size);
        size = entry.size;
        end += (uint64_t)entry.gap + entry.size;
        if (!pixels || !size || end > list->file_size)
            return false;
        code_bytes += entry.code_size;
        totals->images++;
        totals->pixels += pixels;
        totals->bytes += entry.size;
    }
    return totals->images > 0 && rdz_wsq_is_in_proportion(totals, code_bytes);
}

ridgez_status rdz_wsq_list_read(rdz_reader *reader, uint32_t file_size, rdz_wsq_list *list)
{
    const size_t start = reader->position;
    const list_reader entries = start_reading(reader, file_size);
    if (reader->failed || file_size > RIDGEZ_MAX_FILE)
        return RIDGEZ_ERROR_DAMAGED;
    *list = (rdz_wsq_list){.data = reader->data + start,
                           .model = rdz_wsq_model_numbered(entries.model),
                           .file_size = file_size};
    if (!list->model)
        return RIDGEZ_ERROR_UNSUPPORTED;
    if (!add_up_entries(&entries, &list->totals))
        return RIDGEZ_ERROR_DAMAGED;
    list->size = reader->position - start;
    return RIDGEZ_OK;
}

/* Moves bytes from the rest to the file, and returns the place after them. */
static uint8_t *copy_rest(rdz_reader *rest, size_t count, uint8_t *to)
{
    if (count)
        memcpy(to, rdz_get_bytes(rest, count), count);
    return to + count;
}

/* An image of the list, and its place in the file. */
typedef struct {
    const uint8_t *code;
    size_t code_size; /* 0 if it repeats an earlier one */
    ridgez_buffer place;
    const uint8_t *original; /* the place of the latest image that has a code */
} placed_image;

typedef struct {
    const wsq_model *model;
    placed_image *images;
} joining;

/* Copies the rest into the file, and leaves a gap for each image. */
static void place_images(const rdz_wsq_list *list, rdz_reader rest, uint8_t *next,
                         placed_image *images)
{
    rdz_reader in = {.data = list->data, .size = list->size};
    const list_reader entries = start_reading(&in, list->file_size);
    const uint8_t *original = next;
    for (size_t i = 0; i < entries.count; i++) {
        const wsq_list_entry entry = next_entry(&entries);
        next = copy_rest(&rest, entry.gap, next);
        if (entry.code_size)
            original = next;
        images[i] = (placed_image){entry.code, entry.code_size, {next, entry.size}, original};
        next += entry.size;
    }
    copy_rest(&rest, rest.size - rest.position, next);
}

static ridgez_status decode_image(void *context, size_t index, const ridgez_options *options)
{
    const joining *call = context;
    const placed_image *image = &call->images[index];
    return rdz_wsq_decode_image(image->code, image->code_size, call->model, options->monitor,
                                &image->place);
}

/* The largest code comes first, so that the threads end together. */
static int by_falling_code_size(const void *first, const void *second)
{
    const placed_image *a = first, *b = second;
    return (a->code_size < b->code_size) - (a->code_size > b->code_size);
}

static ridgez_status fill_file(const rdz_wsq_list *list, rdz_reader rest,
                               const ridgez_options *options, uint8_t *file)
{
    const size_t count = list->totals.images;
    placed_image *images = calloc(count, sizeof *images);
    if (!images)
        return RIDGEZ_ERROR_MEMORY;
    place_images(list, rest, file, images);
    qsort(images, count, sizeof *images, by_falling_code_size);
    size_t coded = 0;
    while (coded < count && images[coded].code_size)
        coded++;

    joining call = {list->model, images};
    ridgez_status status = rdz_run_coding_jobs(options, "decoding", coded, decode_image, &call);
    for (size_t i = coded; i < count && !status; i++)
        memcpy(images[i].place.data, images[i].original, images[i].place.size);
    free(images);
    return status;
}

ridgez_status rdz_wsq_join(const rdz_wsq_list *list, const ridgez_buffer *rest,
                           const ridgez_options *options, ridgez_buffer *file)
{
    *file = (ridgez_buffer){0};
    uint8_t *bytes = malloc(list->file_size);
    if (!bytes)
        return RIDGEZ_ERROR_MEMORY;
    *file = (ridgez_buffer){bytes, list->file_size};
    const rdz_reader rest_reader = {.data = rest->data, .size = rest->size};
    ridgez_status status = fill_file(list, rest_reader, options, bytes);
    if (status)
        ridgez_buffer_free(file);
    return status;
}
