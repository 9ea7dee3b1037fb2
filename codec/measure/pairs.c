/* Chooses the pairs that give the MI of a collection.
 *
 * Every two impressions of a finger make a pair of mates. Some of what mates share may not come
 * from the finger, but from the sensor or from a lucky search. So each print also gets a control: a
 * print of another finger. The impressions of a finger take the following fingers in turn. In a
 * small collection every two fingers then meet, which exposes one finger filed under two names. */
#include <ridgez.h>

#include <stdlib.h>

/* The generator of POSIX's nrand48. It is written out because the C library's version shares its
 * constants with the whole process, which may change them. */
#define RANDOM_MULTIPLIER UINT64_C(0x5DEECE66D)
enum {
    RANDOM_INCREMENT = 11,
    RANDOM_STATE_BITS = 48,
    RANDOM_RESULT_BITS = 31,
    RANDOM_SEED_BITS = 32
};

enum {
    CONTROLS_PER_PRINT = 2
};

typedef struct {
    const ridgez_finger *fingers;
    size_t finger_count;
    size_t *first_print; /* the number of each finger's first impression */
    uint64_t random;
    ridgez_pair_list list;
} chooser;

typedef struct {
    size_t first, count;
} finger_range;

/* The seed fills the high bits of the state. */
static uint64_t seed_random(uint32_t seed)
{
    return (uint64_t)seed << (RANDOM_STATE_BITS - RANDOM_SEED_BITS) | 1;
}

static size_t next_random(uint64_t *state)
{
    const uint64_t mask = (UINT64_C(1) << RANDOM_STATE_BITS) - 1;
    *state = (*state * RANDOM_MULTIPLIER + RANDOM_INCREMENT) & mask;
    return (size_t)(*state >> (RANDOM_STATE_BITS - RANDOM_RESULT_BITS));
}

/* Checks the fingers, and finds how many pairs they make at most. */
static ridgez_status count_pairs(const ridgez_finger *fingers, size_t finger_count, size_t *count)
{
    /* A double cannot overflow here, and is exact for any count that fits in memory. */
    double pairs = 0;
    for (size_t i = 0; i < finger_count; i++) {
        if (!fingers[i].impressions)
            return RIDGEZ_ERROR_ARGUMENT;
        double prints = (double)fingers[i].impressions;
        pairs += prints * (prints - 1) / 2 + prints * CONTROLS_PER_PRINT;
    }
    const size_t most_pairs = PTRDIFF_MAX / sizeof(ridgez_pair);
    if (pairs >= (double)most_pairs)
        return RIDGEZ_ERROR_LIMIT;
    *count = (size_t)pairs;
    return RIDGEZ_OK;
}

static void add_pair(chooser *self, ridgez_pair_kind kind, size_t finger, size_t x, size_t y)
{
    ridgez_pair_list *list = &self->list;
    list->pairs[list->count++] = (ridgez_pair){.x = x, .y = y, .finger = finger, .kind = kind};
}

/* Picks a print of another finger among the candidates, which include this finger. */
static size_t pick_control(chooser *self, size_t finger, size_t impression, finger_range candidates)
{
    size_t step = 1 + impression % (candidates.count - 1);
    size_t other = candidates.first + (finger - candidates.first + step) % candidates.count;
    return self->first_print[other] + next_random(&self->random) % self->fingers[other].impressions;
}

static void add_finger(chooser *self, size_t finger, finger_range candidates)
{
    size_t first = self->first_print[finger];
    size_t end = first + self->fingers[finger].impressions;
    for (size_t x = first; x < end; x++) {
        for (size_t mate = x + 1; mate < end; mate++)
            add_pair(self, RIDGEZ_PAIR_MATES, finger, x, mate);
        if (candidates.count > 1) {
            size_t control = pick_control(self, finger, x - first, candidates);
            add_pair(self, RIDGEZ_PAIR_CONTROL, finger, x, control);
            add_pair(self, RIDGEZ_PAIR_CONTROL_AT_IDENTITY, finger, x, control);
        }
    }
}

/* The fingers from `first` on that share its sensor. */
static finger_range same_sensor(const chooser *self, size_t first)
{
    size_t end = first + 1;
    while (end < self->finger_count && self->fingers[end].sensor == self->fingers[first].sensor)
        end++;
    return (finger_range){first, end - first};
}

static void add_fingers(chooser *self)
{
    for (size_t i = 1; i < self->finger_count; i++)
        self->first_print[i] = self->first_print[i - 1] + self->fingers[i - 1].impressions;
    const finger_range all = {0, self->finger_count};
    size_t next = 0;
    while (next < self->finger_count) {
        /* Only a control from the same sensor shows what that sensor leaves on every print. */
        finger_range sensor = same_sensor(self, next);
        finger_range candidates = sensor.count > 1 ? sensor : all;
        for (; next < sensor.first + sensor.count; next++)
            add_finger(self, next, candidates);
    }
}

ridgez_status ridgez_choose_pairs(const ridgez_finger *fingers, size_t finger_count, uint32_t seed,
                                  ridgez_pair_list *list)
{
    if (list)
        *list = (ridgez_pair_list){0};
    if (!list || (finger_count && !fingers))
        return RIDGEZ_ERROR_ARGUMENT;
    if (!finger_count)
        return RIDGEZ_OK;
    size_t room = 0;
    ridgez_status status = count_pairs(fingers, finger_count, &room);
    if (status)
        return status;

    chooser self = {.fingers = fingers, .finger_count = finger_count, .random = seed_random(seed)};
    self.first_print = calloc(finger_count, sizeof *self.first_print);
    self.list.pairs = calloc(room, sizeof *self.list.pairs);
    if (self.first_print && self.list.pairs) {
        add_fingers(&self);
        *list = self.list;
    } else {
        free(self.list.pairs);
        status = RIDGEZ_ERROR_MEMORY;
    }
    free(self.first_print);
    return status;
}

void ridgez_pair_list_free(ridgez_pair_list *list)
{
    if (!list)
        return;
    free(list->pairs);
    *list = (ridgez_pair_list){0};
}
