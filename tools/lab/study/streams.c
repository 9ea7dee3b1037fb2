/* The measured streams, and all that it takes to decode them. */
#include "tools/common/message.h"
#include "tools/lab/study/figures.h"
#include "tools/lab/study/folder.h"
#include "tools/lab/study/report.h"
#include <ridgez_image.h>

#define STREAM_NAME "streams/%s-%04zu%s.rdz"
#define GIVEN_NAME "given/set%d-print%zu.pbm"
#define MODEL_NAME "models/%s.rdzm"

static const char *const suffixes[STREAM_KINDS] = {"", "-given"};

stream_totals streams_count(const study *run)
{
    stream_totals totals = {0};
    for (const measurement *own = run->measurements;
         own < run->measurements + run->measurement_count; own++)
        for (size_t i = 0; i < own->count * STREAM_KINDS; i++) {
            size_t bytes = own->samples[i / STREAM_KINDS].stream_bytes[i % STREAM_KINDS];
            totals.count += bytes > 0;
            totals.bytes += bytes;
        }
    return totals;
}

static void put_stream(table *rows, const study *run, const measurement *own, size_t index,
                       int kind)
{
    const data_set *set = run->sets + own->spec.trained.set;
    const crop *cut = set->lists[own->spec.crops].crops + index;
    put_text(rows, STREAM_NAME, own->name, index + 1, suffixes[kind]);
    put_number(rows, (double)own->samples[index].stream_bytes[kind]);
    put_text(rows, own->model ? MODEL_NAME : "%s", own->model ? own->model->name : "");
    put_text(rows, kind == STREAM_GIVEN ? GIVEN_NAME : "", own->spec.trained.set + 1, cut->y + 1);
    put_number(rows, cut->left);
    put_number(rows, cut->top);
    put_number(rows, cut->side);
    put_text(rows, "%s", set->files.entries[set->prints->prints[cut->x].entry].path);
}

static void fill_streams(table *rows, study *run, int set)
{
    for (const measurement *own = run->measurements;
         run->options.keep_streams && own < run->measurements + run->measurement_count; own++)
        for (size_t i = 0; own->spec.trained.set == set && i < own->count; i++)
            for (int kind = 0; kind < STREAM_KINDS; kind++)
                if (own->samples[i].stream_bytes[kind])
                    put_stream(rows, run, own, i, kind);
}

const figure streams_figure = {
    "streams",
    "The streams",
    "With --keep-streams they lie in the folder streams. The table names the model and the given "
    "print of each, where it needs one, and the crop that it holds: "
    "<code>ridgez decompress --model MODEL --given GIVEN STREAM -o crop.pbm</code>",
    fill_streams,
    .csv_only = true,
    .columns = {{"stream", "Stream", TEXT, 0},
                {"bytes", "Bytes", NUMBER, 0},
                {"model", "Model", TEXT, 0},
                {"given", "Given", TEXT, 0},
                {"left", "Left", NUMBER, 0},
                {"top", "Top", NUMBER, 0},
                {"side", "Side", NUMBER, 0},
                {"print", "Print", TEXT, 0}}};

static bool save_measured(const study *run, const measurement *own)
{
    const uint8_t *next = own->count ? (const uint8_t *)(own->samples + own->count) : NULL;
    for (size_t i = 0; i < own->count; i++)
        for (int kind = 0; kind < STREAM_KINDS; kind++) {
            size_t size = own->samples[i].stream_bytes[kind];
            if (size && !folder_save(run->options.folder,
                                     format_text(STREAM_NAME, own->name, i + 1, suffixes[kind]),
                                     next, size))
                return false;
            next += size;
        }
    return true;
}

static bool save_given(const study *run, int set)
{
    const paper_set *prints = run->sets[set].prints;
    bool good = true;
    for (size_t i = 0; good && i < prints->count; i++) {
        ridgez_buffer file = {0};
        const ridgez_image image = {.bitmap = prints->prints[i].bitmap};
        if (prints->prints[i].role == ROLE_TEST)
            good = check_status(NULL, ridgez_image_write(&image, RIDGEZ_FORMAT_PBM, NULL, &file)) &&
                   folder_save(run->options.folder, format_text(GIVEN_NAME, set + 1, i + 1),
                               file.data, file.size);
        ridgez_buffer_free(&file);
    }
    return good;
}

bool streams_save(const study *run)
{
    bool keep = run->options.keep_streams;
    bool good = folder_clear(run->options.folder, "models", "set[0-9]*-*.rdzm", true) &&
                folder_clear(run->options.folder, "streams", "set[0-9]*-*.rdz", keep) &&
                folder_clear(run->options.folder, "given", "set[0-9]*-print*.pbm", keep);
    for (const study_model *own = run->models; good && own < run->models + run->model_count; own++)
        good = !own->model.file.size ||
               folder_save(run->options.folder, format_text(MODEL_NAME, own->name),
                           own->model.file.data, own->model.file.size);
    for (int set = 0; good && keep && set < run->set_count; set++)
        good = save_given(run, set);
    for (size_t i = 0; good && keep && i < run->measurement_count; i++)
        good = save_measured(run, run->measurements + i);
    return good;
}
