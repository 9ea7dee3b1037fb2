/* ridgez-lab study: the entropy study of Yankov et al., on any prints. */
#include "tools/common/collection.h"
#include "tools/common/message.h"
#include "tools/lab/commands.h"

#include <limits.h>
#include <stdlib.h>

#ifdef HAVE_OPENBLAS

#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/models.h"
#include "tools/common/path.h"
#include "tools/lab/study/report.h"
#include "tools/lab/train/matrix.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* As a shell would take it back. */
static char *quote_command(int argc, char **argv)
{
    char *command = NULL;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    if (!stream)
        return NULL;
    fputs("ridgez-lab", stream);
    for (int i = 0; i < argc; i++) {
        bool plain = *argv[i];
        for (const char *at = argv[i]; *at; at++)
            plain = plain && (isalnum((uint8_t)*at) || strchr("-_./=,:+", *at));
        fputs(plain ? " " : " '", stream);
        for (const char *at = argv[i]; *at; at++)
            fprintf(stream, *at == '\'' ? "'\\%c'" : "%c", *at);
        fputs(plain ? "" : "'", stream);
    }
    fclose(stream);
    return command;
}

/* A folder's own name, or a manifest's without its extension. */
static char *short_name(const char *path)
{
    char buffer[PATH_MAX];
    const char *real = realpath(path, buffer);
    const char *base = rdz_path_base(path);
    if (real && strspn(base, ".") == strlen(base))
        base = rdz_path_base(real);
    const char *extension = path_extension(base);
    const char *end = strcasecmp(extension, ".csv") == 0 ? extension : strchr(base, 0);
    char *name = format_text("%.*s", (int)(end - base), base);
    return name;
}

/* Sets of one name are told apart by their numbers, which the report's files bear too. */
static bool list_set(study *run, int index, const char *path)
{
    data_set *set = run->sets + index;
    set->name = short_name(path);
    set->in_depth = index == 0;
    char buffer[PATH_MAX];
    const char *real = realpath(path, buffer);
    set->published = published_find(path);
    if (!set->published && real)
        set->published = published_find(real);
    for (int i = 0; set->name && i < index; i++)
        if (strcmp(set->name, run->sets[i].name) == 0) {
            char *name = set->name;
            set->name = format_text("%s (%d)", name, index + 1);
            free(name);
        }
    return set->name &&
           collection_list_around((operands){(char *[]){(char *)path}, 1}, run->options.folder,
                                  &set->files) &&
           collection_check_fingers(&set->files) && collection_check_captures(&set->files);
}

static void announce(const char *set, const char *action, size_t count, const char *things)
{
    if (message_quiet)
        return;
    print_safely(stderr, set);
    fprintf(stderr, "%s%s %zu %s\n", *set ? ": " : "", action, count, things);
}

static bool conduct(study *run, operands paths)
{
    const study_options *options = &run->options;
    bool good = true;
    for (int i = 0; good && i < run->set_count; i++)
        good = list_set(run, i, paths.names[i]);
    for (data_set *set = run->sets; good && set < run->sets + run->set_count; set++) {
        announce(set->name, "found", set->files.count, "prints");
        if (!message_quiet)
            grouping_print(stderr, &set->files);
        good = data_set_load(set, options);
    }
    good = good && report_prepare(options);
    for (data_set *set = run->sets; good && set < run->sets + run->set_count; set++) {
        announce(set->name, options->full ? "aligning" : "previewing on", set->prints->count,
                 "prints");
        good = data_set_cut(set, options);
    }
    if (!good || !report_ask(run))
        return false;
    announce("", "training", run->model_count, "models");
    if (!work_train(run))
        return false;
    announce("", "making", run->measurement_count, "measurements");
    return work_measure(run) && probes_run(run->sets, run->set_count, options, &run->probes) &&
           report_write(run);
}

static bool run_study(study *run, operands paths)
{
    run->sets = calloc(paths.count, sizeof *run->sets);
    run->models = calloc(paths.count * MAX_PARTS_PER_SET, sizeof *run->models);
    run->measurements = calloc(paths.count * MAX_PARTS_PER_SET, sizeof *run->measurements);
    run->set_count = run->sets ? (int)paths.count : 0;
    bool good = run->command && run->sets && run->models && run->measurements
                    ? conduct(run, paths)
                    : fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    work_free(run);
    for (int i = 0; i < run->set_count; i++)
        data_set_free(run->sets + i);
    free(run->sets);
    return good;
}

int study_command(int argc, char **argv)
{
    study run = {.options = {.seed = 1, .images.strip = true},
                 .command = quote_command(argc, argv)};
    study_options *options = &run.options;
    const option table[] = {
        OPTION_TEXT(0, "out-dir", "DIR", &options->folder,
                    "write the report into DIR, and resume from it\n(required)"),
        OPTION_FLAG(0, "full", &options->full, "run the whole study; the default is a preview"),
        OPTION_FLAG(0, "keep-streams", &options->keep_streams,
                    "leave the measured streams in DIR/streams"),
        OPTION_UINT64(0, "seed", "N", &options->seed, 0, "seed all random choices (default 1)"),
        OPTION_INT(
            0, "crop", "N", &options->crop, 1, RIDGEZ_MAX_SIDE,
            "identify only probes of N pixels a side (default:\nseven sides from 32 to 160)"),
        OPTION_LEVEL(&options->level),
        OPTION_BINARIZE(&options->images),
        OPTION_NO_MASK(&options->images),
        OPTION_INVERT(&options->images),
        OPTION_PPI(&options->images),
        OPTION_CHOICE(
            0, "pose", POSE_CHOICES, &options->identity,
            "give identity if each finger's prints are aligned\nalready (default search)"),
        OPTION_FORCE(&options->force),
        OPTION_JOBS(&options->threads),
        OPTION_MAX_PIXELS(&options->images),
        OPTIONS_END,
    };
    operands paths = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (!options->folder)
        usage_error("give the folder for the report with --out-dir");
    /* Whole models train side by side, so the number of threads changes no result. */
    bool good = matrix_start() && run_study(&run, paths);
    if (good && !message_quiet) {
        print_safely(stdout, options->folder);
        printf("/index.html%s\n",
               options->full ? "" : " (a preview; --full runs the whole protocol)");
    }
    free(run.command);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

int study_command(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    fail(NULL, NEEDS_OPENBLAS);
    return EXIT_FAILURE;
}

#endif
