/* Scoring the pairs of a protocol. */
#include "tools/lab/match/match.h"

#include "tools/common/jobs.h"
#include "tools/common/message.h"

#include <stdlib.h>
#include <string.h>

enum {
    STRANGER_IMPRESSIONS = 3
};

typedef struct {
    const gallery_print *x, *y;
    bool mates;
} trial;

typedef struct {
    trial *trials;
    error_curve *curve;
} series;

static bool has_finger(const gallery *set, const char *finger)
{
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->prints[i].entry->finger, finger) == 0)
            return true;
    return false;
}

static bool wanted(const trial *pair, trial_protocol protocol)
{
    if (protocol == TRIALS_FIRST_WITH_MATES)
        return pair->mates && pair->x->impression == 0;
    return pair->mates || (pair->x->impression < STRANGER_IMPRESSIONS &&
                           pair->y->impression < STRANGER_IMPRESSIONS);
}

/* Counts them, and lists them unless `trials` is NULL. */
static size_t list_trials(const gallery *x, const gallery *y, trial_protocol protocol,
                          trial *trials)
{
    size_t count = 0;
    for (size_t j = 0; j < y->count; j++) {
        const print_entry *of_y = y->prints[j].entry;
        if (!has_finger(x, of_y->finger))
            continue;
        for (size_t i = 0; i < (x == y ? j : x->count); i++) {
            const print_entry *of_x = x->prints[i].entry;
            bool mates =
                x == y ? prints_are_mates(of_x, of_y) : strcmp(of_x->finger, of_y->finger) == 0;
            trial pair = {&x->prints[i], &y->prints[j], mates};
            if (!wanted(&pair, protocol) || (x != y && !has_finger(y, of_x->finger)))
                continue;
            if (trials)
                trials[count] = pair;
            count++;
        }
    }
    return count;
}

static bool score_trial(void *context, size_t index, void *result)
{
    const trial *pair = &((series *)context)->trials[index];
    return check_status(pair->x->entry->path,
                        ridgez_align(pair->x->print, pair->y->print, NULL, result));
}

static bool record_trial(void *context, size_t index, void *result)
{
    const series *run = context;
    const trial *pair = &run->trials[index];
    double score = ((const ridgez_alignment *)result)->score;
    if (pair->mates)
        run->curve->mates[run->curve->mate_count++] = score;
    else
        run->curve->strangers[run->curve->stranger_count++] = score;
    detail(pair->x->entry->path, "%s: %s %.2f", pair->y->entry->path,
           pair->mates ? "mates" : "strangers", score);
    return true;
}

bool trials_run(const gallery *x, const gallery *y, trial_protocol protocol, error_curve *curve)
{
    size_t count = list_trials(x, y, protocol, NULL);
    *curve =
        (error_curve){calloc(count + 1, sizeof(double)), calloc(count + 1, sizeof(double)), 0, 0};
    series run = {calloc(count + 1, sizeof(trial)), curve};
    bool done = run.trials && curve->mates && curve->strangers;
    if (done) {
        list_trials(x, y, protocol, run.trials);
        done = jobs_run(&(job_list){.count = count,
                                    .threads = x->threads,
                                    .label = "aligning",
                                    .context = &run,
                                    .result_size = sizeof(ridgez_alignment),
                                    .work = score_trial,
                                    .finish = record_trial});
        sort_scores(curve->mates, curve->mate_count);
        sort_scores(curve->strangers, curve->stranger_count);
    } else {
        fail_status(x->folder, RIDGEZ_ERROR_MEMORY);
    }
    free(run.trials);
    if (done && !curve->mate_count)
        return fail(x->folder, "no two prints are of one finger; name them like 101_1.png");
    if (done && protocol == TRIALS_ALL && !curve->stranger_count)
        return fail(x->folder, "error rates need prints of two fingers at least");
    return done;
}

void trials_free(error_curve *curve)
{
    free(curve->mates);
    free(curve->strangers);
    *curve = (error_curve){0};
}
