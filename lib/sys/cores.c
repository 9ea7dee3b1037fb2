/* How many threads are worth starting. */
#include "lib/sys/threads.h"

#include <ridgez_types.h>

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first two numbers in a control group's file. One that is missing, or a word, gives 0. */
static void read_numbers(const char *group, const char *name, long long numbers[2])
{
    char path[2 * PATH_MAX], line[64] = "", *rest;
    snprintf(path, sizeof path, "%s/%s", group, name);
    FILE *file = fopen(path, "r");
    if (file) {
        if (!fgets(line, sizeof line, file))
            *line = 0;
        fclose(file);
    }
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* A quota is so much CPU time in each period. Version 2 of control groups has both in one file. */
static unsigned cores_of_group(const char *group, bool unified)
{
    long long quota[2], period[2];
    read_numbers(group, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (unified)
        period[0] = quota[1];
    else
        read_numbers(group, "cpu.cfs_period_us", period);
    long long cores = quota[0] > 0 && period[0] > 0 ? (quota[0] - 1) / period[0] + 1 : 0;
    return cores < INT_MAX ? (unsigned)cores : INT_MAX;
}

static unsigned tighter(unsigned limit, unsigned other)
{
    return other && (!limit || other < limit) ? other : limit;
}

/* The quota of every enclosing group holds too. A container may see its own group as the root. */
static unsigned cores_of_path(const char *root, const char *path, bool unified)
{
    char group[PATH_MAX];
    size_t top = strlen(root) + (unified ? 0 : strlen("/cpu"));
    if (snprintf(group, sizeof group, "%s%s%s/", root, unified ? "" : "/cpu", path) >= PATH_MAX)
        return 0;
    unsigned cores = 0;
    for (char *slash; (slash = strrchr(group + top, '/'));) {
        *slash = 0;
        cores = tighter(cores, cores_of_group(group, unified));
    }
    return cores;
}

static bool controls_cpu(char *controllers)
{
    for (char *rest = NULL, *name = strtok_r(controllers, ",", &rest); name;
         name = strtok_r(NULL, ",", &rest))
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

unsigned rdz_quota_cores(const char *membership, const char *root)
{
    FILE *file = fopen(membership, "r");
    if (!file)
        return 0;
    unsigned cores = 0;
    /* Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = 0;
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = 0;
        bool unified = !*controllers;
        if (unified || controls_cpu(controllers))
            cores = tighter(cores, cores_of_path(root, path, unified));
    }
    fclose(file);
    return cores;
}

static unsigned allowed_cores(void)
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
    return tighter(allowed_cores(), rdz_quota_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
}
