/* The public calls that change archives, against a model of what they should hold. */
#include "tests/codec/archive/fixture.h"

#include "lib/base/random.h"
#include "tests/support/patterns.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    NAMES = 10,
    PRINTS = 7, /* crops of one finger, which are coded by each other */
    ABSENT = -1
};

static const char *path;
static ridgez_image prints[PRINTS];
static const ridgez_buffer notes = {(uint8_t *)"some notes", 10};
static const char *const names[NAMES] = {"a/0", "a/1", "a/2", "a/3", "b/4",
                                         "b/5", "b/6", "7",   "8",   "9"};

static void set_up(void)
{
    path = make_folder();
    ridgez_bitmap finger = ridge_bitmap(160, 130, 1);
    for (uint32_t i = 0; i < PRINTS; i++)
        prints[i].bitmap = crop_of(&finger, 7 * i, 3 * i, 104, 104);
    ridgez_bitmap_free(&finger);
}

static void clean_up(void)
{
    for (int i = 0; i < PRINTS; i++)
        ridgez_image_free(&prints[i]);
    remove_folder();
}

TestSuite(writer, .init = set_up, .fini = clean_up);

/* A value is the number of a print, or PRINTS for the notes. */
static ridgez_source source_of(int name, int value)
{
    static const ridgez_attributes attributes = {.seconds = 1, .mode = 0644};
    return (ridgez_source){.name = names[name],
                           .image = value < PRINTS ? &prints[value] : NULL,
                           .file = value < PRINTS ? NULL : &notes,
                           .attributes = &attributes};
}

static void count_event(void *counts, const ridgez_event *event)
{
    ((size_t *)counts)[event->kind]++;
}

/* Checks that the archive holds these values and no others. Gives the greatest depth. */
static unsigned expect_values(const int values[NAMES])
{
    ridgez_archive *archive;
    ridgez_source sources[NAMES];
    size_t count = 0, events[RIDGEZ_EVENT_WARNING + 1] = {0};
    unsigned deepest = 0;
    cr_assert(!ridgez_archive_open(path, &archive));
    for (int i = 0; i < NAMES; i++) {
        if (values[i] == ABSENT)
            continue;
        ridgez_entry entry;
        ridgez_entry_info info;
        cr_assert(!ridgez_archive_find(archive, names[i], &entry) &&
                  !ridgez_archive_inspect(archive, &entry, &info));
        deepest = info.depth > deepest ? info.depth : deepest;
        sources[count++] = source_of(i, values[i]);
    }
    const ridgez_archive_options options = {.notify = count_event, .context = events};
    cr_assert(!ridgez_archive_compare(archive, sources, count, &options));
    cr_assert(events[RIDGEZ_EVENT_SAME] == count && entry_count(archive) == count);
    cr_assert_eq(archive->commit.entries, count, "a record that was replaced is still there");
    ridgez_archive_close(archive);
    return deepest;
}

Test(writer, random_changes_keep_every_other_entry)
{
    rdz_random random = {1};
    int values[NAMES];
    unsigned deepest = 0;
    for (int i = 0; i < NAMES; i++)
        values[i] = ABSENT;
    for (int step = 0; step < 30; step++) {
        int gone = (int)rdz_random_below(&random, NAMES);
        const char *removed = NULL;
        if (step % 2 == 0 && values[gone] != ABSENT) {
            removed = names[gone];
            values[gone] = ABSENT;
        }
        ridgez_source sources[2];
        size_t count = rdz_random_below(&random, 3);
        for (size_t i = 0; i < count; i++) {
            /* One name is even and the other odd, so they differ. */
            int name = (int)(rdz_random_below(&random, NAMES / 2) * 2 + i);
            values[name] = (int)rdz_random_below(&random, PRINTS + 1);
            sources[i] = source_of(name, values[name]);
        }
        const ridgez_archive_options options = {
            .replace = true, .level = RIDGEZ_LEVEL_FAST, .threads = 2};
        cr_assert_eq(change_archive(path, &options, removed, sources, count), RIDGEZ_OK);
        unsigned depth = expect_values(values);
        deepest = depth > deepest ? depth : deepest;
    }
    cr_assert_geq(deepest, 2);
}

static bool cancel_at(void *calls_left, const char *stage, uint64_t done, uint64_t total)
{
    cr_assert(*stage && done <= total);
    return --*(long *)calls_left > 0;
}

Test(writer, a_cancelled_change_leaves_the_archive_as_it_was)
{
    int values[NAMES] = {0, 1, PRINTS, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT};
    const ridgez_source sources[] = {source_of(0, 0), source_of(1, 1), source_of(2, PRINTS),
                                     source_of(3, 2)};
    long calls_left, tries = 0;
    const ridgez_monitor monitor = {.progress = cancel_at, .context = &calls_left};
    const ridgez_archive_options options = {.monitor = &monitor, .level = RIDGEZ_LEVEL_FAST};
    cr_assert(!change_archive(path, NULL, NULL, sources, 3));
    for (long limit = 1;; limit += 1 + limit / 4, tries++) {
        calls_left = limit;
        ridgez_status status = change_archive(path, &options, names[0], sources + 2, 2);
        if (!status)
            break;
        cr_assert_eq(status, RIDGEZ_ERROR_CANCELLED);
        expect_values(values);
    }
    cr_assert_gt(tries, 5);
    values[0] = ABSENT;
    values[3] = 2;
    expect_values(values);
}

Test(writer, a_source_that_fails_does_not_stop_the_others)
{
    const ridgez_source sources[] = {{.name = "../up", .file = &notes},
                                     {.name = "gone", .path = "no such file"},
                                     source_of(0, 0),
                                     source_of(0, 1),
                                     {.name = "a", .file = &notes},
                                     {.name = "empty", .image = &(ridgez_image){0}}};
    size_t events[RIDGEZ_EVENT_WARNING + 1] = {0};
    const ridgez_archive_options options = {.notify = count_event, .context = events};
    ridgez_archive_writer *writer;
    cr_assert(!ridgez_archive_begin(path, RIDGEZ_ARCHIVE_CREATE, &options, &writer));
    cr_assert_eq(ridgez_archive_add(writer, sources, 6), RIDGEZ_ERROR_ARGUMENT);
    cr_assert(events[RIDGEZ_EVENT_STORED] == 1 && events[RIDGEZ_EVENT_FAILED] == 5);
    cr_assert_eq(ridgez_archive_remove(writer, "b"), RIDGEZ_ERROR_NOT_FOUND);
    cr_assert(!ridgez_archive_commit(writer));
    cr_assert_eq(ridgez_archive_commit(writer), RIDGEZ_ERROR_ARGUMENT);
    ridgez_archive_end(writer);
    expect_values(
        (int[]){0, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT});
    cr_assert_eq(ridgez_archive_begin(path, RIDGEZ_ARCHIVE_CREATE, NULL, &writer),
                 RIDGEZ_ERROR_EXISTS);
}

Test(writer, a_taken_name_that_comes_twice_is_compared_once)
{
    int values[NAMES] = {0, 1, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT};
    const ridgez_source sources[] = {source_of(0, 0), source_of(1, 1), source_of(0, 2)};
    size_t events[RIDGEZ_EVENT_WARNING + 1] = {0};
    ridgez_archive_options options = {.notify = count_event, .context = events, .threads = 2};
    cr_assert_eq(change_archive(path, NULL, NULL, sources, 2), RIDGEZ_OK);
    cr_assert_eq(change_archive(path, &options, NULL, sources, 3), RIDGEZ_ERROR_EXISTS);
    cr_assert(events[RIDGEZ_EVENT_SAME] == 2 && events[RIDGEZ_EVENT_FAILED] == 1);
    expect_values(values);

    options.replace = true;
    cr_assert_eq(change_archive(path, &options, NULL, sources, 3), RIDGEZ_OK);
    cr_assert(events[RIDGEZ_EVENT_SAME] == 4 && events[RIDGEZ_EVENT_REPLACED] == 1);
    values[0] = 2;
    expect_values(values);
}

Test(writer, a_reader_keeps_what_it_opened_while_the_file_is_replaced)
{
    const ridgez_source source = {.name = "print", .image = &prints[0]};
    ridgez_archive *reader;
    ridgez_entry entry;
    ridgez_image image;
    struct stat file;
    cr_assert(!change_archive(path, NULL, NULL, &source, 1));
    cr_assert(!stat(path, &file) && (file.st_mode & 0777) == 0600);
    cr_assert(!ridgez_archive_open(path, &reader));
    cr_assert(!change_archive(path, NULL, "print", NULL, 0));
    cr_assert(!ridgez_archive_find(reader, "print", &entry) &&
              !ridgez_archive_read(reader, &entry, NULL, &image));
    cr_assert(ridgez_image_equal(&image, &prints[0]));
    ridgez_image_free(&image);
    ridgez_archive_close(reader);
}

Test(writer, null_pointers_are_refused)
{
    const ridgez_source source = source_of(0, 0);
    ridgez_archive_writer *writer;
    ridgez_archive *archive, *other;
    const ridgez_entry *entries;
    size_t count;
    cr_assert(!change_archive(path, NULL, NULL, &source, 1));
    cr_assert(!ridgez_archive_begin(path, RIDGEZ_ARCHIVE_CHANGE, NULL, &writer));
    archive = ridgez_archive_before(writer);
    cr_assert(!ridgez_archive_list(archive, &entries, &count));
    const ridgez_status statuses[] = {
        ridgez_archive_open(NULL, &other),
        ridgez_archive_open(path, NULL),
        ridgez_archive_list(NULL, &(const ridgez_entry *){0}, &count),
        ridgez_archive_list_folders(archive, NULL, &count),
        ridgez_archive_find(archive, NULL, &(ridgez_entry){0}),
        ridgez_archive_find(archive, "a", NULL),
        ridgez_archive_inspect(archive, &(ridgez_entry){0}, &(ridgez_entry_info){0}),
        ridgez_archive_inspect(archive, entries, NULL),
        ridgez_archive_read(NULL, entries, NULL, &(ridgez_image){0}),
        ridgez_archive_read(archive, entries, NULL, NULL),
        ridgez_archive_read_file(archive, entries, NULL, NULL, NULL),
        ridgez_archive_visit(archive, entries, 1, NULL, NULL, NULL),
        ridgez_visit_read_file(NULL, NULL, NULL),
        ridgez_archive_check(NULL, NULL, NULL),
        ridgez_archive_compare(archive, NULL, 1, NULL),
        ridgez_archive_begin(NULL, RIDGEZ_ARCHIVE_CREATE, NULL, &(ridgez_archive_writer *){0}),
        ridgez_archive_begin(path, RIDGEZ_ARCHIVE_CREATE, NULL, NULL),
        ridgez_archive_add(NULL, &source, 1),
        ridgez_archive_add(writer, &(ridgez_source){0}, 1),
        ridgez_archive_copy(writer, NULL, entries, 1),
        ridgez_archive_copy(writer, archive, NULL, 1),
        ridgez_archive_remove(writer, NULL),
        ridgez_archive_commit(NULL)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        cr_expect_eq(statuses[i], RIDGEZ_ERROR_ARGUMENT, "call %zu", i);
    ridgez_archive_end(writer);
    ridgez_archive_end(NULL);
}
