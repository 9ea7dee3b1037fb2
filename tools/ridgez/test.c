/* ridgez test: decodes streams and archives, and writes nothing. */
#include "tools/common/message.h"
#include "tools/ridgez/archive/session.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    coder coding;
    operands streams;
    json_writer *json; /* or NULL */
    bool quick;
    bool sound;
} trial;

static bool test_stream(void *context, size_t index, void *result)
{
    const trial *run = context;
    input_file input;
    ridgez_info info;
    ridgez_image image = {0};
    ridgez_buffer bytes = {0};
    bool *sound = result;
    if (!read_stream(run->streams.names[index], run->coding.images.max_pixels, &input, &info))
        return true;
    *sound = decode_stream(&run->coding, &input, &info,
                           info.content == RIDGEZ_CONTENT_IMAGE ? &image : NULL, &bytes);
    if (*sound)
        detail(input.name, "OK");
    ridgez_image_free(&image);
    ridgez_buffer_free(&bytes);
    input_free(&input);
    return true;
}

/* Leaves the file's JSON object open. */
static void begin_result(trial *run, const char *path, bool is_archive, bool sound)
{
    run->sound &= sound;
    if (!run->json)
        return;
    json_begin_object(run->json, NULL);
    json_string(run->json, "file", path);
    json_bool(run->json, "archive", is_archive);
    json_bool(run->json, "ok", sound);
}

static void end_result(const trial *run)
{
    if (run->json)
        json_end_object(run->json);
}

static bool finish_stream(void *context, size_t index, void *result)
{
    trial *run = context;
    begin_result(run, run->streams.names[index], false, *(bool *)result);
    end_result(run);
    return true;
}

/* Says what needs repair, beside the entries that have had their events. */
static void report_damage(session *work, const ridgez_archive_report *report, bool needs_repair)
{
    const char *path = work->path;
    if (report->health == RIDGEZ_ARCHIVE_INCOMPLETE)
        session_check_health(work);
    else if (report->health)
        fail(path, "the index is damaged, but was rebuilt with every entry" REPAIR_HINT);
    else if (report->corrected && !report->mended_bytes)
        fail(path, "has wrong bytes that can be corrected" REPAIR_HINT);
    if (report->parity_used > 0 && (report->lost || report->missing))
        fail(path, "the damage is more than the parity can mend; if you have another copy, mend "
                   "this one from it with ridgez copy --repair");
    else if (report->parity_used > 0)
        fail(path,
             "damage has used up %.0f%% of the parity, which mends %" PRIu64 " bytes" REPAIR_HINT,
             ceil(100 * report->parity_used), report->mended_bytes);

    /* Bytes that no entry needs are no loss, but their damage tells of a failing disk. */
    if (report->damaged_bytes && needs_repair)
        fail(path, "the parity is damaged" REPAIR_HINT);
    else if (report->damaged_bytes)
        warning(path, "%" PRIu64 " damaged bytes are not part of any current entry",
                report->damaged_bytes);
    else if (report->parity_bytes && report->unprotected_bytes && !needs_repair)
        warning(path,
                "%" PRIu64
                " bytes from an earlier release have no parity; ridgez add --repair adds it",
                report->unprotected_bytes);
}

static bool check_archive(session *work, ridgez_archive_report *report)
{
    const char *path = work->path;
    ridgez_status status = ridgez_archive_check(work->archive, &work->options, report);
    bool explained = status == RIDGEZ_ERROR_DAMAGED;
    bool sound = session_check_events(work, explained ? RIDGEZ_OK : status) && !status;
    report_damage(work, report, status == RIDGEZ_ERROR_DAMAGED);
    if (report->unfinished_bytes)
        warning(path,
                "ignored the last %" PRIu64 " bytes, which are from an add that has not finished",
                report->unfinished_bytes);
    if (sound)
        detail(path, "OK, %" PRIu64 " entries, %" PRIu64 " bytes of parity", report->entries,
               report->parity_bytes);
    return sound;
}

static void test_archive(trial *run, const char *path)
{
    static const char *const healths[] = {"sound", "mended", "incomplete"};
    session work = {.path = path,
                    .options.quick = run->quick,
                    .images.max_pixels = run->coding.images.max_pixels,
                    .threads = run->coding.threads,
                    .keeps_events = run->json};
    ridgez_archive_report report;
    bool opened = session_open(&work);
    begin_result(run, path, true, opened && check_archive(&work, &report));
    if (opened && run->json) {
        json_string(run->json, "index", healths[report.health]);
        json_uint(run->json, "entries", report.entries);
        json_uint(run->json, "lost", report.lost);
        json_uint(run->json, "corrected", report.corrected);
        json_uint(run->json, "missing", report.missing);
        json_uint(run->json, "parity_bytes", report.parity_bytes);
        json_uint(run->json, "unprotected_bytes", report.unprotected_bytes);
        json_uint(run->json, "mended_bytes", report.mended_bytes);
        json_real(run->json, "parity_used", report.parity_used);
        session_print_events(&work, run->json);
    }
    end_result(run);
    run->sound &= session_close(&work);
}

/* Each archive takes all the cores by itself; the streams then share them. */
static void test_files(trial *run, operands files)
{
    run->streams = (operands){files.names, 0};
    for (size_t i = 0; i < files.count; i++) {
        bool is_archive;
        if (!probe_for_archive(files.names[i], &is_archive)) {
            begin_result(run, files.names[i], false, false);
            end_result(run);
        } else if (is_archive) {
            test_archive(run, files.names[i]);
        } else {
            run->streams.names[run->streams.count++] = files.names[i];
        }
    }
    bool ran = jobs_run(&(job_list){.count = run->streams.count,
                                    .threads = run->coding.threads,
                                    .label = "testing",
                                    .context = run,
                                    .result_size = sizeof(bool),
                                    .work = test_stream,
                                    .finish = finish_stream});
    run->sound &= ran;
}

int test_command(int argc, char **argv)
{
    trial run = {.coding.decodes = true};
    coder *coding = &run.coding;
    bool as_json = false;
    const option table[] = {
        OPTION_FLAG(0, "quick", &run.quick,
                    "check an archive's stored bytes and parity,\nwithout decoding its entries"),
        OPTION_JSON(&as_json),
        OPTION_JOBS(&coding->threads),
        OPTION_MODELS(&coding->models),
        OPTION_GIVEN(&coding->given_path),
        OPTION_OMAP_IGNORED(&coding->omap),
        OPTION_OMAP_FILE(&coding->omap_path),
        PRINT_OPTIONS(&coding->images),
        OPTIONS_END,
    };
    operands files = options_parse_inputs(argc, argv, table);
    json_writer json = {.stream = stdout};
    run.sound = coder_open(coding);
    if (run.sound && as_json) {
        run.json = &json;
        json_begin_object(&json, NULL);
        json_begin_array(&json, "files");
    }
    if (run.sound)
        test_files(&run, files);
    if (run.json) {
        json_end_array(&json);
        json_bool(&json, "ok", run.sound);
        json_end_object(&json);
    }
    coder_close(coding);
    return run.sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
