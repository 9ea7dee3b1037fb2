/* Going through the folders above a file, and adding up whom they keep out. */
#include "lib/sys/reach.h"

#include "lib/sys/path.h"
#include <ridgez_archive.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALL_BUT_OWNER = S_IRWXG | S_IRWXO,
    ALL_BUT_GROUP = S_IRWXO,
    PATH_ROOM = PATH_MAX + 1 /* for a path, and the slash after a folder's name */
};

/* The sum of the folders from the root down to some folder. */
typedef struct {
    rdz_reach_verdict verdict;
    gid_t group; /* the group that may pass, if the verdict is ALL_BUT_GROUP */
    /* While these folders also lie above `beside`, the length of their path. Otherwise 0. */
    size_t shared_length;
} route;

/* The safe answer for a path that cannot be followed. */
static const route closed_route = {.verdict.hidden = ALL_BUT_OWNER};

/* The arguments of rdz_reach_create. */
typedef struct {
    char beside[PATH_ROOM]; /* resolved; empty if there is none */
    const rdz_access *audience;
} query;

struct rdz_reach {
    query query;
    char cached[PATH_ROOM]; /* the last path's folder, as the caller spelled it, with its slash */
    /* routes[n] leads into the folder that the first n bytes of `cached` name, if they end in a
     * slash. routes[0] leads into the working folder. */
    route routes[PATH_ROOM];
};

/* Gives the absolute path without links, with a slash at its end if it names a folder. Its last
 * part need not exist. */
static bool resolve(const char *path, char result[PATH_ROOM])
{
    if (!realpath(path, result))
        return errno == ENOENT && rdz_resolve_folders(path, result);
    struct stat status;
    bool is_root = strcmp(result, "/") == 0;
    if (!is_root && stat(result, &status) == 0 && S_ISDIR(status.st_mode))
        memcpy(result + strlen(result), "/", sizeof "/");
    return true;
}

static void init_query(query *asked, const char *beside, const rdz_access *audience)
{
    if (!beside || !resolve(beside, asked->beside))
        *asked->beside = 0;
    asked->audience = audience;
}

static bool read_folder(const char *path, rdz_access *folder)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    rdz_access_of_path(path, &status, folder);
    return true;
}

/* Extends a route by one folder. `path` is that folder's and ends in a slash. `name` points to the
 * last part of it, which for the root is the slash alone. */
static route enter_folder(const query *asked, route so_far, const char *path, const char *name)
{
    size_t length = strlen(name);
    bool shared_so_far = so_far.shared_length > 0 || *name == '/';
    if (shared_so_far && strncmp(asked->beside + so_far.shared_length, name, length) == 0) {
        so_far.shared_length += length;
        return so_far;
    }
    so_far.shared_length = 0;

    rdz_access folder;
    if (!read_folder(path, &folder))
        return closed_route;
    if (asked->audience && !rdz_access_admits(&folder, S_IXOTH, asked->audience))
        so_far.verdict.admits_audience = false;
    mode_t mode = rdz_access_least(&folder);
    if (!(mode & S_IXGRP)) {
        so_far.verdict.hidden = ALL_BUT_OWNER;
    } else if (!(mode & S_IXOTH)) {
        /* Permission bits cannot say "only the members of both groups". */
        bool second_group = so_far.verdict.hidden && so_far.group != folder.group;
        so_far.verdict.hidden |= second_group ? ALL_BUT_OWNER : ALL_BUT_GROUP;
        so_far.group = folder.group;
    }
    return so_far;
}

/* Goes through the folders that really hold a path, wherever its links lead. */
static route find_route(const query *asked, const char *path)
{
    char real[PATH_ROOM];
    if (!resolve(path, real))
        return closed_route;
    route so_far = {.verdict.admits_audience = asked->audience != NULL};
    char *name = real;
    for (char *slash = strchr(name, '/'); slash; slash = strchr(name, '/')) {
        char *next_name = slash + 1;
        char saved = *next_name;
        *next_name = 0;
        so_far = enter_folder(asked, so_far, real, name);
        *next_name = saved;
        name = next_name;
    }
    return so_far;
}

/* ALL_BUT_GROUP means the file's group. If the folders let another group pass, the file's group is
 * kept out too. `file` is NULL if there is no file yet. */
static rdz_reach_verdict verdict_for(route found, const struct stat *file)
{
    if (found.verdict.hidden && file && file->st_gid != found.group)
        found.verdict.hidden = ALL_BUT_OWNER;
    return found.verdict;
}

unsigned ridgez_path_hidden(const char *path, const char *beside)
{
    if (!path)
        return ALL_BUT_OWNER;
    query asked;
    init_query(&asked, beside, NULL);
    struct stat file;
    bool exists = stat(path, &file) == 0;
    return verdict_for(find_route(&asked, path), exists ? &file : NULL).hidden;
}

unsigned rdz_folder_guards(const rdz_access *folder, gid_t group)
{
    mode_t mode = rdz_access_most(folder);
    if (mode & S_IXOTH)
        return 0;
    if (!(mode & S_IXGRP))
        return ALL_BUT_OWNER;
    /* Anybody at all may be a member of another group. */
    return folder->group == group ? ALL_BUT_GROUP : 0;
}

unsigned rdz_path_guards(const char *folder, gid_t group)
{
    char real[PATH_ROOM];
    if (!resolve(folder, real))
        return 0;
    unsigned guarded = 0;
    for (char *slash = strrchr(real, '/'); slash; slash = strrchr(real, '/')) {
        slash[1] = 0; /* the slash stays for now, so that the root has a name */
        rdz_access access;
        if (read_folder(real, &access))
            guarded |= rdz_folder_guards(&access, group);
        slash[0] = 0;
    }
    return guarded;
}

rdz_reach *rdz_reach_create(const char *beside, const rdz_access *audience)
{
    rdz_reach *reach = calloc(1, sizeof *reach);
    if (!reach)
        return NULL;
    init_query(&reach->query, beside, audience);
    reach->routes[0] = find_route(&reach->query, ".");
    return reach;
}

/* The route into the folder that `cached` names, given the route into the part before `start`. The
 * final slash is at `end`. */
static route extend_cached_route(rdz_reach *reach, size_t start, size_t end)
{
    char *path = reach->cached;
    const char *name = path + start;
    bool is_doubled_slash = start > 0 && start == end;
    if (is_doubled_slash || strcmp(name, "./") == 0)
        return reach->routes[start];
    struct stat status;
    path[end] = 0; /* with the slash, lstat would follow a link */
    bool is_child = lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && strcmp(name, "..") != 0;
    path[end] = '/';
    if (is_child)
        return enter_folder(&reach->query, reach->routes[start], path, name);
    /* A link, ".." or the root may lead anywhere, so the route must be found anew. */
    return find_route(&reach->query, path);
}

/* The route into the folder that ends at the path's last slash. It reuses the leading parts that
 * the path has in common with the last one. */
static route cached_route(rdz_reach *reach, const char *path)
{
    size_t start = 0;
    bool in_cache = true;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        size_t end = (size_t)(slash - path);
        size_t length = end + 1 - start;
        if (in_cache && strncmp(reach->cached + start, path + start, length) != 0)
            in_cache = false;
        if (!in_cache) {
            memcpy(reach->cached + start, path + start, length);
            reach->cached[end + 1] = 0;
            reach->routes[end + 1] = extend_cached_route(reach, start, end);
        }
        start = end + 1;
    }
    return reach->routes[start];
}

rdz_reach_verdict rdz_reach_judge(rdz_reach *reach, const char *path, bool no_follow)
{
    struct stat status;
    if (strlen(path) >= PATH_MAX - 1 || lstat(path, &status) != 0)
        return closed_route.verdict;
    if (S_ISLNK(status.st_mode) && !no_follow) {
        if (stat(path, &status) != 0)
            return closed_route.verdict;
        return verdict_for(find_route(&reach->query, path), &status);
    }
    /* With a slash after its name, a folder's own permissions count too. */
    char spelled[PATH_ROOM];
    snprintf(spelled, sizeof spelled, "%s%s", path, S_ISDIR(status.st_mode) ? "/" : "");
    return verdict_for(cached_route(reach, spelled), &status);
}
