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
    ROOM = PATH_MAX + 1 /* for a path and the slash after a folder's name */
};

/* The way from the root into a folder. */
typedef struct {
    rdz_reach_verdict verdict;
    gid_t group;   /* the one that is let in, if all but a group are kept out */
    size_t shared; /* while the way also leads to `beside`: its length there; otherwise 0 */
} way;

static const way closed_way = {.verdict.hidden = ALL_BUT_OWNER};

typedef struct {
    char beside[ROOM]; /* without links; empty if there is none */
    const rdz_access *audience;
} question;

struct rdz_reach {
    question question;
    char known[ROOM]; /* the path of a folder, as the caller spelled it, with its last slash */
    way ways[ROOM];   /* at i, for the first i bytes of that if they end in a slash */
};

/* The path without links, in which a slash follows the name of each folder. */
static bool resolve(const char *path, char result[ROOM])
{
    struct stat status;
    if (!realpath(path, result))
        return errno == ENOENT && rdz_resolve_folders(path, result);
    if (result[1] && stat(result, &status) == 0 && S_ISDIR(status.st_mode))
        memcpy(result + strlen(result), "/", 2);
    return true;
}

static void ask(question *asked, const char *beside, const rdz_access *audience)
{
    if (!beside || !resolve(beside, asked->beside))
        *asked->beside = 0;
    asked->audience = audience;
}

/* Adds one folder to a way. Its path ends in a slash, and `name` points to the last part of that.
 */
static way enter(const question *asked, way so_far, const char *path, const char *name)
{
    size_t length = strlen(name);
    bool may_be_shared = so_far.shared || *name == '/';
    if (may_be_shared && strncmp(asked->beside + so_far.shared, name, length) == 0) {
        so_far.shared += length;
        return so_far;
    }
    so_far.shared = 0;
    struct stat status;
    if (stat(path, &status) != 0)
        return closed_way;
    rdz_access folder;
    rdz_access_of_path(path, &status, &folder);
    if (asked->audience && !rdz_access_admits(&folder, S_IXOTH, asked->audience))
        so_far.verdict.admits_audience = false;
    mode_t mode = rdz_access_least(&folder);
    if (!(mode & S_IXGRP)) {
        so_far.verdict.hidden = ALL_BUT_OWNER;
    } else if (!(mode & S_IXOTH)) {
        bool second_group = so_far.verdict.hidden && so_far.group != folder.group;
        so_far.verdict.hidden |= second_group ? ALL_BUT_OWNER : ALL_BUT_GROUP;
        so_far.group = folder.group;
    }
    return so_far;
}

/* Goes through the folders that really hold a path, wherever its links lead. */
static way find_way(const question *asked, const char *path)
{
    char real[ROOM];
    if (!resolve(path, real))
        return closed_way;
    way so_far = {.verdict.admits_audience = asked->audience != NULL};
    for (char *name = real, *slash; (slash = strchr(name, '/')); name = slash + 1) {
        char after = slash[1];
        slash[1] = 0;
        so_far = enter(asked, so_far, real, name);
        slash[1] = after;
    }
    return so_far;
}

/* The group's permission bits of a file are no use to a folder's group, unless the two are one. */
static rdz_reach_verdict conclude(way found, const struct stat *file)
{
    if (found.verdict.hidden && file && file->st_gid != found.group)
        found.verdict.hidden = ALL_BUT_OWNER;
    return found.verdict;
}

unsigned ridgez_path_hidden(const char *path, const char *beside)
{
    if (!path)
        return ALL_BUT_OWNER;
    question asked;
    ask(&asked, beside, NULL);
    struct stat file;
    bool exists = stat(path, &file) == 0;
    return conclude(find_way(&asked, path), exists ? &file : NULL).hidden;
}

unsigned rdz_folder_guards(const rdz_access *folder, gid_t group)
{
    mode_t mode = rdz_access_most(folder);
    if (mode & S_IXOTH)
        return 0;
    if (!(mode & S_IXGRP))
        return ALL_BUT_OWNER;
    return folder->group == group ? ALL_BUT_GROUP : 0;
}

unsigned rdz_path_guards(const char *folder, gid_t group)
{
    char real[ROOM];
    unsigned guarded = 0;
    if (!resolve(folder, real))
        return 0;
    for (char *slash; (slash = strrchr(real, '/')); *slash = 0) {
        struct stat status;
        rdz_access access;
        slash[1] = 0;
        if (stat(real, &status) != 0)
            continue;
        rdz_access_of_path(real, &status, &access);
        guarded |= rdz_folder_guards(&access, group);
    }
    return guarded;
}

rdz_reach *rdz_reach_create(const char *beside, const rdz_access *audience)
{
    rdz_reach *reach = calloc(1, sizeof *reach);
    if (reach) {
        ask(&reach->question, beside, audience);
        reach->ways[0] = find_way(&reach->question, ".");
    }
    return reach;
}

/* The way into the folder that `known` names. Its last part begins at `start`, and its last slash
 * is at `end`. */
static way extend(rdz_reach *reach, size_t start, size_t end)
{
    char *path = reach->known;
    const char *name = path + start;
    if (strcmp(name, "./") == 0 || (start && start == end))
        return reach->ways[start];
    struct stat status;
    path[end] = 0; /* with its slash, a link would be followed */
    bool is_child = lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && strcmp(name, "..") != 0;
    path[end] = '/';
    if (is_child)
        return enter(&reach->question, reach->ways[start], path, name);
    return find_way(&reach->question, path);
}

/* The way into the last folder of a path that a slash follows. */
static way recall_way(rdz_reach *reach, const char *path)
{
    size_t start = 0;
    bool remembered = true;
    for (const char *slash; (slash = strchr(path + start, '/'));) {
        size_t end = (size_t)(slash - path), length = end + 1 - start;
        remembered = remembered && strncmp(reach->known + start, path + start, length) == 0;
        if (!remembered) {
            memcpy(reach->known + start, path + start, length);
            reach->known[end + 1] = 0;
            reach->ways[end + 1] = extend(reach, start, end);
        }
        start = end + 1;
    }
    return reach->ways[start];
}

rdz_reach_verdict rdz_reach_judge(rdz_reach *reach, const char *path, bool no_follow)
{
    struct stat status;
    if (strlen(path) >= PATH_MAX - 1 || lstat(path, &status) != 0)
        return closed_way.verdict;
    if (S_ISLNK(status.st_mode) && !no_follow) {
        if (stat(path, &status) != 0)
            return closed_way.verdict;
        return conclude(find_way(&reach->question, path), &status);
    }
    char spelled[ROOM];
    snprintf(spelled, sizeof spelled, "%s%s", path, S_ISDIR(status.st_mode) ? "/" : "");
    return conclude(recall_way(reach, spelled), &status);
}
