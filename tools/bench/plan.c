/* Measures how the plan of an archive grows with the number of prints. plan.sh runs it.
 *
 *     ridgez-bench-plan analyse PRINT... >>FILE
 *     ridgez-bench-plan sorted|shuffled COUNT <FILE
 *
 * The first analyses prints as a writer does. The second plans for the first COUNT of them, and
 * prints a row of a table. It runs the writer's own search for near copies, shortlists, groups and
 * forests. It has no pixels, so it aligns nothing, and takes any mates in one group as aligned. */
#include "codec/archive/plan/forest.h"
#include "codec/archive/plan/steps.h"
#include "codec/archive/write/images.h"
#include "lib/base/random.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
    IMPRESSIONS = 8, /* so many prints in a row are of one finger */
    MAX_FILE_SIZE = 1 << 22,
    EXIT_USAGE = 2
};

static ridgez_archive_writer writer;
static size_t prints_with_reference;

static void check(ridgez_status status)
{
    if (status)
        errx(EXIT_FAILURE, "%s", ridgez_status_text(status));
}

static rdz_member *create_member(void)
{
    rdz_member *member = rdz_member_create("print", "");
    if (!member)
        errx(EXIT_FAILURE, "out of memory");
    return member;
}

static void write_analysis(const char *path)
{
    static uint8_t bytes[MAX_FILE_SIZE];
    FILE *file = fopen(path, "rb");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    rdz_content content = {0};
    check(ridgez_image_read(bytes, size, NULL, &content.image));
    rdz_member *member = create_member();
    check(rdz_member_analyse(&writer, member, &content, RIDGEZ_LEVEL_DEFAULT));
    if (!member->analysis)
        errx(EXIT_FAILURE, "%s can have no reference", path);
    rdz_member_unload(member);
    if (fwrite(member->analysis, sizeof *member->analysis, 1, stdout) != 1)
        err(EXIT_FAILURE, "standard output");
    rdz_member_free(member);
    rdz_content_free(&content);
}

/* A member's index is its place in the file, and so tells its finger. */
static void read_prints(rdz_prints *prints)
{
    for (size_t i = 0; i < prints->new_count; i++) {
        rdz_member *member = create_member();
        member->index = i;
        member->analysis = malloc(sizeof *member->analysis);
        if (!member->analysis || fread(member->analysis, sizeof *member->analysis, 1, stdin) != 1)
            errx(EXIT_FAILURE, "cannot read %zu analyses", prints->new_count);
        check(rdz_members_add(&prints->all, member));
    }
}

static void shuffle(rdz_members *members)
{
    rdz_random random = {0};
    for (size_t left = members->count; left > 1; left--) {
        size_t picked = rdz_random_below(&random, (uint32_t)left);
        rdz_member *last = members->at[left - 1];
        members->at[left - 1] = members->at[picked];
        members->at[picked] = last;
    }
}

static ridgez_status choose_in_group(rdz_plan *plan, rdz_member **prints, unsigned count)
{
    (void)plan;
    rdz_savings savings = {0};
    rdz_depth_rule rules[RDZ_MAX_GROUP] = {0};
    for (unsigned x = 0; x < count; x++) {
        rules[x].max_depth = RIDGEZ_MAX_DEPTH;
        for (unsigned y = 0; y < count; y++)
            savings.of[x][y] = prints[x]->index / IMPRESSIONS == prints[y]->index / IMPRESSIONS;
    }
    unsigned references[RDZ_MAX_GROUP];
    rdz_choose_forest(rules, count, &savings, references);
    for (unsigned x = 0; x < count; x++)
        prints_with_reference += references[x] != x;
    return RIDGEZ_OK;
}

static void measure_plan(const char *order, size_t count)
{
    rdz_prints prints = {.new_count = count};
    read_prints(&prints);
    if (strcmp(order, "shuffled") == 0)
        shuffle(&prints.all);
    clock_t start = clock();
    check(rdz_for_each_group(&(rdz_plan){.writer = &writer}, &prints, choose_in_group));
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    size_t fingers = (count + IMPRESSIONS - 1) / IMPRESSIONS;
    printf("| %zu | %s | %.2f | %ld | %zu | %zu |\n", count, order, seconds, usage.ru_maxrss,
           prints_with_reference, count - fingers);
    for (size_t i = 0; i < prints.all.count; i++)
        rdz_member_free(prints.all.at[i]);
    rdz_members_free(&prints.all);
}

int main(int argc, char **argv)
{
    check(rdz_task_init(&writer.task, &(ridgez_archive_options){.threads = 1}));
    if (argc > 1 && strcmp(argv[1], "analyse") == 0) {
        for (int i = 2; i < argc; i++)
            write_analysis(argv[i]);
    } else {
        size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
        if (!count)
            errx(EXIT_USAGE, "expected: analyse PRINT..., sorted COUNT, or shuffled COUNT");
        measure_plan(argv[1], count);
    }
    rdz_task_free(&writer.task);
    return EXIT_SUCCESS;
}
