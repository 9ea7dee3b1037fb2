/* How many threads are worth starting.
 *
 * A process in a Linux container sees all of the host's cores, but its control group may allow it
 * only a quota of CPU time in each period. More threads than that quota keeps busy would only use
 * memory. So the answer is the least of the visible cores and the quota of each enclosing group. */
#include "lib/sys/threads.h"

#include <ridgez_types.h>

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NO_LIMIT = 0
};

typedef enum {
    CGROUP_V1, /* each controller has a tree of its own; ours is below "cpu" */
    CGROUP_V2  /* one tree serves all controllers */
} cgroup_version;

typedef struct {
    long long first, second;
} number_pair;

/* Reads a control group's file. A number that is missing, or a word such as "max", gives 0. */
static number_pair read_numbers(const char *group, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", group, name);
    number_pair numbers = {0};
    FILE *file = fopen(path, "r");
    if (!file)
        return numbers;
    char line[64];
    if (fgets(line, sizeof line, file)) {
        char *rest;
        numbers.first = strtoll(line, &rest, 10);
        numbers.second = strtoll(rest, NULL, 10);
    }
    fclose(file);
    return numbers;
}

static unsigned cores_of_group(const char *group, cgroup_version version)
{
    long long quota, period;
    if (version == CGROUP_V2) {
        number_pair both = read_numbers(group, "cpu.max");
        quota = both.first;
        period = both.second;
    } else {
        quota = read_numbers(group, "cpu.cfs_quota_us").first;
        period = read_numbers(group, "cpu.cfs_period_us").first;
    }
    if (quota <= 0 || period <= 0)
        return NO_LIMIT;
    long long cores = (quota - 1) / period + 1; /* rounded up */
    return cores < INT_MAX ? (unsigned)cores : INT_MAX;
}

static unsigned tighter(unsigned limit, unsigned other)
{
    if (limit == NO_LIMIT)
        return other;
    return other != NO_LIMIT && other < limit ? other : limit;
}

/* Goes from a group up to the root. The root counts too, since a container may have its own group
 * mounted there. */
static unsigned cores_of_path(const char *root, const char *path, cgroup_version version)
{
    const char *tree = version == CGROUP_V1 ? "/cpu" : "";
    char group[PATH_MAX];
    if (snprintf(group, sizeof group, "%s%s%s/", root, tree, path) >= PATH_MAX)
        return NO_LIMIT;
    char *below_root = group + strlen(root) + strlen(tree);
    unsigned cores = NO_LIMIT;
    for (char *slash = strrchr(below_root, '/'); slash; slash = strrchr(below_root, '/')) {
        *slash = 0;
        cores = tighter(cores, cores_of_group(group, version));
    }
    return cores;
}

static bool controls_cpu(char *controllers)
{
    char *rest = NULL;
    for (char *name = strtok_r(controllers, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* The line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers. */
static unsigned cores_of_membership(char *line, const char *root)
{
    line[strcspn(line, "\n")] = 0;
    char *first_colon = strchr(line, ':');
    char *second_colon = first_colon ? strchr(first_colon + 1, ':') : NULL;
    if (!second_colon)
        return NO_LIMIT;
    *second_colon = 0;
    char *controllers = first_colon + 1;
    const char *path = second_colon + 1;
    if (!*controllers)
        return cores_of_path(root, path, CGROUP_V2);
    return controls_cpu(controllers) ? cores_of_path(root, path, CGROUP_V1) : NO_LIMIT;
}

unsigned rdz_quota_cores(const char *membership, const char *root)
{
    FILE *file = fopen(membership, "r");
    if (!file)
        return NO_LIMIT;
    unsigned cores = NO_LIMIT;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file))
        cores = tighter(cores, cores_of_membership(line, root));
    fclose(file);
    return cores;
}

static unsigned visible_cores(void)
{
#if defined __linux__ && defined CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (unsigned)online : 1;
}

unsigned ridgez_core_count(void)
{
    return tighter(visible_cores(), rdz_quota_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
}
