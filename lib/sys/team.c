/* Hands the jobs of nested runs to one team of threads. */
#include "lib/sys/team.h"

#include <pthread.h>

enum {
    STACK_BYTES = 8 << 20 /* as a main thread has; some C libraries give other threads far less */
};

typedef struct rdz_team {
    rdz_run *outermost;     /* the head of the list of open runs */
    pthread_mutex_t lock;   /* guards the runs, and the members below */
    pthread_cond_t changed; /* a job may start, or a run has ended */
    size_t started;
    pthread_t threads[RDZ_MAX_THREADS - 1]; /* the caller's own is not among them */
} rdz_team;

/* The run whose job this thread is in. By it a run finds its team, even through a callback. */
static _Thread_local rdz_run *current_run;

static bool is_within(const rdz_run *run, const rdz_run *scope)
{
    while (run && run != scope)
        run = run->outer;
    return run != NULL;
}

static bool has_free_job(const rdz_run *run)
{
    return run->next < run->count && run->next < run->allowed && run->running < run->threads;
}

static bool has_ended(const rdz_run *run)
{
    return run->next == run->count && run->running == 0;
}

/* The runs within a scope were opened after it, so they follow it in the list. */
static rdz_run *find_free_job(rdz_run *scope)
{
    for (rdz_run *run = scope; run; run = run->newer)
        if (has_free_job(run) && is_within(run, scope))
            return run;
    return NULL;
}

/* The caller holds the lock, and this releases it during the job. */
static void do_next_job(rdz_run *run)
{
    rdz_team *team = run->team;
    const size_t index = run->next++;
    run->running++;
    pthread_mutex_unlock(&team->lock);

    rdz_run *const interrupted = current_run;
    current_run = run;
    const bool goes_on = run->job(run->context, index);
    current_run = interrupted;

    pthread_mutex_lock(&team->lock);
    const bool was_full = run->running == run->threads;
    run->running--;
    if (!goes_on)
        run->count = run->next;
    /* This thread may turn to an older run, so another must be able to take its place. */
    if (has_ended(run) || (was_full && run->outer))
        pthread_cond_broadcast(&team->changed);
}

/* Does jobs within the scope until that has ended. The caller holds the lock. */
static void work_within(rdz_run *scope)
{
    rdz_team *team = scope->team;
    while (!has_ended(scope)) {
        rdz_run *run = find_free_job(scope);
        if (run)
            do_next_job(run);
        else
            pthread_cond_wait(&team->changed, &team->lock);
    }
}

static void *join_team(void *argument)
{
    rdz_team *team = argument;
    pthread_mutex_lock(&team->lock);
    work_within(team->outermost);
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Starts threads for a new run, as far as the team's size and the system allow. The caller holds
 * the lock. */
static void start_threads(rdz_team *team, const rdz_run *run)
{
    const size_t helpers = least(run->count, run->threads) - 1;
    const size_t team_size = least(team->outermost->threads, RDZ_MAX_THREADS);
    const size_t wanted = least(team->started + helpers, team_size - 1);
    pthread_attr_t attributes;
    if (team->started == wanted || pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (team->started < wanted &&
           pthread_create(&team->threads[team->started], &attributes, join_team, team) == 0)
        team->started++;
    pthread_attr_destroy(&attributes);
}

/* Returns the pointer in the team's list that points to the run, or with NULL the list's end. */
static rdz_run **link_to(rdz_team *team, const rdz_run *run)
{
    rdz_run **link = &team->outermost->newer;
    while (*link != run)
        link = &(*link)->newer;
    return link;
}

static void run_within(rdz_run *run, rdz_run *outer)
{
    rdz_team *team = outer->team;
    run->team = team;
    run->outer = outer;
    pthread_mutex_lock(&team->lock);
    *link_to(team, NULL) = run;
    pthread_cond_broadcast(&team->changed);
    start_threads(team, run);
    work_within(run);
    *link_to(team, run) = run->newer;
    pthread_mutex_unlock(&team->lock);
}

static void run_outermost(rdz_run *run)
{
    rdz_team team = {
        .outermost = run, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    run->team = &team;
    pthread_mutex_lock(&team.lock);
    start_threads(&team, run);
    work_within(run);
    pthread_mutex_unlock(&team.lock);
    for (size_t i = 0; i < team.started; i++)
        pthread_join(team.threads[i], NULL);
    run->team = NULL;
    pthread_cond_destroy(&team.changed);
    pthread_mutex_destroy(&team.lock);
}

static void run_alone(const rdz_run *run)
{
    for (size_t index = 0; index < run->count; index++)
        if (!run->job(run->context, index))
            return;
}

void rdz_team_run(rdz_run *run)
{
    if (run->count <= 1 || run->threads <= 1)
        run_alone(run);
    else if (current_run)
        run_within(run, current_run);
    else
        run_outermost(run);
}

void rdz_team_allow(rdz_run *run, size_t allowed)
{
    rdz_team *team = run->team;
    if (!team) /* a thread that is alone takes the jobs one by one */
        return;
    pthread_mutex_lock(&team->lock);
    const bool was_held_back = run->next >= run->allowed;
    run->allowed = allowed;
    if (was_held_back)
        pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}
