/* ridgez test: decodes streams and archives, and writes nothing. */
#include "tools/common/message.h"
#include "tools/ridgez/archive/test_archive.h"
#include "tools/ridgez/coder.h"
#include "tools/ridgez/commands.h"
#include "tools/ridgez/stream_file.h"

#include <stdlib.h>

typedef struct {
    coder coding;
    operands streams;
} trial;

static bool test_stream(void *context, size_t index, void *result)
{
    (void)result;
    const trial *run = context;
    input_file input;
    ridgez_info info;
    ridgez_image image = {0};
    ridgez_buffer bytes = {0};
    if (!read_stream(run->streams.names[index], run->coding.images.max_pixels, &input, &info))
        return false;
    bool sound = decode_stream(&run->coding, &input, &info,
                               info.content == RIDGEZ_CONTENT_IMAGE ? &image : NULL, &bytes);
    if (sound)
        detail(input.name, "OK");
    ridgez_image_free(&image);
    ridgez_buffer_free(&bytes);
    input_free(&input);
    return sound;
}

/* Each archive takes all the cores by itself; the streams then share them. */
static bool test_files(trial *run, operands files)
{
    bool sound = true;
    run->streams = (operands){files.names, 0};
    for (size_t i = 0; i < files.count; i++) {
        bool is_archive;
        if (!probe_for_archive(files.names[i], &is_archive))
            sound = false;
        else if (is_archive)
            sound &= test_archive(files.names[i], &run->coding.options, run->coding.threads);
        else
            run->streams.names[run->streams.count++] = files.names[i];
    }
    job_list jobs = {.count = run->streams.count,
                     .threads = run->coding.threads,
                     .label = "testing",
                     .context = run,
                     .work = test_stream};
    return jobs_run(&jobs) && sound;
}

int test_command(int argc, char **argv)
{
    trial run = {.coding.decodes = true};
    coder *coding = &run.coding;
    const option table[] = {
        OPTION_JOBS(&coding->threads),      OPTION_MODELS(&coding->models),
        OPTION_GIVEN(&coding->given_path),  OPTION_BINARIZE(&coding->images),
        OPTION_NO_MASK(&coding->images),    OPTION_INVERT(&coding->images),
        OPTION_RAW(&coding->images),        OPTION_PPI(&coding->images),
        OPTION_MAX_PIXELS(&coding->images), OPTIONS_END,
    };
    operands files = options_parse_inputs(argc, argv, table);
    bool sound = coder_open(coding) && test_files(&run, files);
    coder_close(coding);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
