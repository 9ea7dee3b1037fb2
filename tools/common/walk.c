/* Walking a folder to any depth. */
#include "tools/common/path.h"

#include "tools/common/message.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

int compare_names(const char *a, const char *b)
{
    const char *x = a, *y = b;
    while (*x || *y) {
        if (!isdigit((unsigned char)*x) || !isdigit((unsigned char)*y)) {
            if (*x != *y)
                return (unsigned char)*x - (unsigned char)*y;
            x++;
            y++;
            continue;
        }
        x += strspn(x, "0");
        y += strspn(y, "0");
        size_t length = strspn(x, DIGITS), other = strspn(y, DIGITS);
        if (length != other) /* without leading zeros, the longer number is the larger */
            return length < other ? -1 : 1;
        int order = strncmp(x, y, length);
        if (order)
            return order;
        x += length;
        y += length;
    }
    return strcmp(a, b); /* they differ in leading zeros at most */
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return compare_names((*a)->d_name, (*b)->d_name);
}

static bool is_own_ancestor(const walk_entry *folder)
{
    for (const walk_entry *above = folder->parent; above; above = above->parent)
        if (rdz_same_file(&above->status, &folder->status))
            return true;
    return false;
}

static bool walk_from(const char *path, const walk_entry *parent, walk_visitor *visit,
                      void *context)
{
    walk_entry entry = {.path = path, .parent = parent};
    if (lstat(path, &entry.status) != 0)
        return fail_errno(path, NULL);
    struct stat target;
    entry.is_link = S_ISLNK(entry.status.st_mode);
    if (entry.is_link && stat(path, &target) == 0)
        entry.status = target;
    entry.is_cycle = S_ISDIR(entry.status.st_mode) && is_own_ancestor(&entry);
    walk_answer answer = visit(context, &entry);
    if (answer != WALK_GO_ON || !S_ISDIR(entry.status.st_mode) || entry.is_cycle)
        return answer != WALK_FAILED;

    struct dirent **children;
    int count = scandir(path, &children, is_child, by_name);
    if (count < 0)
        return fail_errno(path, "cannot read the folder");
    bool done = true;
    for (int i = 0; i < count; i++) {
        char *child = path_join(path, children[i]->d_name);
        done &= child && walk_from(child, &entry, visit, context);
        free(child);
        free(children[i]);
    }
    free((void *)children);
    return done;
}

bool walk_tree(const char *path, walk_visitor *visit, void *context)
{
    return walk_from(path, NULL, visit, context);
}
