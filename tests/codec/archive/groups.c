/* The groups keep mates and near copies together, on made-up descriptors and landmarks. */
#include "codec/archive/plan/forest.h"
#include "codec/archive/plan/steps.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    IMPRESSIONS = 4,
    MAX_PRINTS = 8400, /* too many for all pairs to be compared */
    BITS_OF_FINGER = 250,
    BITS_OF_NOISE = 300
};

static ridgez_archive_writer writer;
static rdz_prints prints;
static size_t finger_count;
static size_t group_of[MAX_PRINTS]; /* 0 for a print that is alone */
static size_t group_count;

static void free_prints(void)
{
    for (size_t i = 0; i < prints.all.count; i++)
        rdz_member_free(prints.all.at[i]);
    rdz_members_free(&prints.all);
}

TestSuite(groups, .fini = free_prints);

/* A print's finger is its index modulo the number of fingers, so no mates are adjacent. */
static void make_prints(size_t count)
{
    finger_count = count / IMPRESSIONS;
    prints.new_count = count;
    for (size_t i = 0; i < count; i++) {
        rdz_member *member = rdz_member_create("print", "");
        cr_assert(member && !rdz_members_add(&prints.all, member));
        member->index = i;
        member->analysis = calloc(1, sizeof *member->analysis);
        cr_assert(member->analysis);
    }
}

static void set_random_bits(rdz_descriptor *descriptor, unsigned count, uint64_t seed)
{
    rdz_random random = {seed};
    for (unsigned i = 0; i < count; i++) {
        uint32_t bit = rdz_random_below(&random, RDZ_DESCRIPTOR_BITS);
        descriptor->count += !rdz_descriptor_bit(descriptor, bit);
        descriptor->bits[bit / 64] |= rdz_bit(bit % 64);
    }
}

static void make_mates(size_t count)
{
    make_prints(count);
    for (size_t i = 0; i < count; i++) {
        rdz_analysis *analysis = prints.all.at[i]->analysis;
        analysis->seeks_mates = true;
        set_random_bits(&analysis->descriptor, BITS_OF_FINGER, i % finger_count);
        set_random_bits(&analysis->descriptor, BITS_OF_NOISE, count + i);
    }
}

static ridgez_status note_group(rdz_plan *plan, rdz_member **members, unsigned count)
{
    (void)plan;
    cr_assert_leq(count, RDZ_MAX_GROUP);
    group_count++;
    for (unsigned i = 0; i < count; i++)
        group_of[members[i]->index] = group_count;
    return RIDGEZ_OK;
}

static void find_groups(unsigned threads)
{
    group_count = 0;
    cr_assert(!rdz_task_init(&writer.task, &(ridgez_archive_options){.threads = threads}));
    cr_assert(!rdz_for_each_group(&(rdz_plan){.writer = &writer}, &prints, note_group));
    rdz_task_free(&writer.task);
}

/* Counts the prints that are not in the group of their finger's first print. */
static size_t count_strays(void)
{
    size_t strays = 0;
    for (size_t i = 0; i < prints.all.count; i++)
        strays += !group_of[i] || group_of[i] != group_of[i % finger_count];
    return strays;
}

Test(groups, shuffled_mates_stay_together)
{
    make_mates(1200);
    find_groups(1);
    cr_expect_eq(count_strays(), 0);
}

Test(groups, most_mates_meet_in_a_large_collection_on_any_threads)
{
    static size_t on_one_thread[MAX_PRINTS];
    make_mates(MAX_PRINTS);
    find_groups(1);
    cr_expect_lt(count_strays(), MAX_PRINTS / 50);
    memcpy(on_one_thread, group_of, sizeof group_of);
    find_groups(3);
    cr_expect_arr_eq(group_of, on_one_thread, sizeof group_of);
}

/* The first slots have the frame's landmarks, which all prints share. */
Test(groups, a_common_frame_does_not_part_near_copies)
{
    make_prints(400);
    for (size_t i = 0; i < prints.all.count; i++) {
        rdz_random of_frame = {MAX_PRINTS};
        rdz_random of_finger = {i % finger_count};
        for (unsigned slot = 0; slot < RDZ_LANDMARKS; slot++) {
            rdz_random *source = slot < RDZ_LANDMARKS / 4 ? &of_frame : &of_finger;
            prints.all.at[i]->analysis->landmarks.at[slot].hash = (uint32_t)rdz_random_next(source);
        }
    }
    find_groups(1);
    cr_expect_eq(count_strays(), 0);
}
