/* A folder of prints, made ready to align. */
#include "tools/lab/match/match.h"

#include "tools/common/jobs.h"
#include "tools/common/message.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A shell pattern, in which @(a|b) stands for either. POSIX has no such form, so the last one,
 * which holds no other, is replaced by each of its choices in turn. */
static bool matches(const char *pattern, const char *name)
{
    const char *open = NULL;
    for (const char *found = strstr(pattern, "@("); found; found = strstr(found + 1, "@("))
        open = found;
    const char *close = open ? strchr(open, ')') : NULL;
    if (!close)
        return fnmatch(pattern, name, 0) == 0;
    size_t size = strlen(pattern);
    char *chosen = malloc(size);
    bool found = false;
    for (const char *choice = open + 2; chosen && !found && choice <= close;) {
        size_t length = strcspn(choice, "|)");
        snprintf(chosen, size, "%.*s%.*s%s", (int)(open - pattern), pattern, (int)length, choice,
                 close + 1);
        found = matches(chosen, name);
        choice += length + 1;
    }
    free(chosen);
    return found;
}

static bool analyse(void *context, size_t index, void *result)
{
    (void)result;
    gallery_print *own = (gallery_print *)context + index;
    return check_status(
        own->entry->path,
        ridgez_print_create(&(ridgez_image){.bitmap = own->entry->image.bitmap}, &own->print));
}

bool gallery_load(gallery *set, char *folder, const char *fingers, const image_settings *settings,
                  int threads)
{
    *set = (gallery){.folder = folder, .threads = threads};
    if (!collection_list((operands){&folder, 1}, &set->files) ||
        !collection_load(&set->files, settings))
        return false;
    set->prints = calloc(set->files.count, sizeof *set->prints);
    if (!set->prints)
        return fail_status(folder, RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; i < set->files.count; i++) {
        const print_entry *entry = &set->files.entries[i];
        size_t impression = i - set->files.fingers[entry->finger_index].first;
        if (matches(fingers, entry->finger))
            set->prints[set->count++] = (gallery_print){entry, impression, NULL};
    }
    if (!set->count)
        return fail(folder, "no finger's name matches '%s'", fingers);
    return jobs_run(&(job_list){.count = set->count,
                                .threads = threads,
                                .label = "analysing",
                                .context = set->prints,
                                .work = analyse});
}

void gallery_free(gallery *set)
{
    for (size_t i = 0; i < set->count; i++)
        ridgez_print_free(set->prints[i].print);
    free(set->prints);
    collection_free(&set->files);
    *set = (gallery){0};
}
