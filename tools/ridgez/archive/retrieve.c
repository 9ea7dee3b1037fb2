/* What list, unpack and test share: opening an archive, and decoding many entries. */
#include "tools/ridgez/archive/retrieve.h"

#include "codec/archive/trail.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/progress.h"
#include "tools/common/protected.h"
#include "tools/common/text.h"
#include "tools/ridgez/archive/archive_messages.h"

#include <stdlib.h>
#include <string.h>

/* A job decodes one tree of references, or this much of a huge one. */
enum {
    MAX_JOB_ENTRIES = 256
};

bool check_health(const retrieval *self)
{
    ridgez_archive_health health = ridgez_archive_get_health(self->archive);
    if (health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return fail(self->path, "%s", health_text(health));
    if (health != RIDGEZ_ARCHIVE_SOUND)
        warning(self->path, "%s" REPAIR_HINT, health_text(health));
    return true;
}

bool retrieval_open(retrieval *self)
{
    if (path_is_standard(self->path))
        usage_error("an archive cannot be read from standard input");
    return check_opened(self->path, ridgez_archive_open(self->path, &self->archive)) &&
           protect_input(self->path);
}

void retrieval_close(retrieval *self)
{
    rdz_table_free(&self->selected);
    ridgez_archive_close(self->archive);
}

static ridgez_status select_folder(retrieval *self, const char *name)
{
    const ridgez_entry *entries;
    size_t count, before = self->selected.count;
    char *prefix = format_text("%s%s", name, *name ? "/" : "");
    if (!prefix)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = ridgez_archive_list(self->archive, &entries, &count);
    for (size_t i = rdz_entries_before(entries, count, prefix);
         i < count && !status && strncmp(entries[i].name, prefix, strlen(prefix)) == 0; i++)
        status = rdz_table_add(&self->selected, &entries[i]);
    free(prefix);
    return !status && *name && self->selected.count == before ? RIDGEZ_ERROR_NOT_FOUND : status;
}

bool retrieval_select(retrieval *self, const char *name)
{
    ridgez_entry entry;
    ridgez_status status = ridgez_archive_find(self->archive, name, &entry);
    if (!status)
        status = rdz_table_add(&self->selected, &entry);
    else if (status == RIDGEZ_ERROR_NOT_FOUND)
        status = select_folder(self, name);
    if (status == RIDGEZ_ERROR_NOT_FOUND)
        return fail(self->path, "%s: not found in the archive", name);
    return check_status(self->path, status);
}

typedef struct {
    const retrieval *self;
    rdz_route *routes;
    size_t *starts; /* of each job's routes */
    image_visitor *visit;
    void *context;
} tour;

static bool follow_routes(void *context, size_t job, void *result)
{
    (void)result;
    const tour *t = context;
    rdz_trail trail = {0};
    bool done = true;
    for (size_t i = t->starts[job]; i < t->starts[job + 1]; i++) {
        const ridgez_entry *entry = &t->routes[i].entry;
        const ridgez_image *image = NULL;
        rdz_chain chain;
        ridgez_status status = rdz_chain_read(t->self->archive, entry, &chain);
        if (!status)
            status = rdz_trail_decode(&trail, &chain, &t->self->options, &image);
        done &= check_entry(t->self->path, entry->name, status) &&
                (!t->visit || t->visit(t->context, chain.links, image));
        rdz_chain_free(&chain);
        progress_advance(1);
    }
    rdz_trail_free(&trail);
    return done;
}

static size_t split_into_jobs(const tour *t, size_t count)
{
    size_t jobs = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || t->routes[i].path[0] != t->routes[i - 1].path[0] ||
            i - t->starts[jobs - 1] == MAX_JOB_ENTRIES)
            t->starts[jobs++] = i;
    t->starts[jobs] = count;
    return jobs;
}

bool retrieval_run(retrieval *self, const char *label, image_visitor *visit, void *context)
{
    rdz_table_settle(&self->selected);
    size_t count = self->selected.count;
    tour t = {self, calloc(count + 1, sizeof *t.routes), calloc(count + 1, sizeof *t.starts), visit,
              context};
    bool done = false;
    if (t.routes && t.starts) {
        rdz_plan_routes(self->archive, self->selected.entries, count, t.routes);
        progress_begin(label, count);
        done = jobs_run(&(job_list){.count = split_into_jobs(&t, count),
                                    .threads = self->threads,
                                    .context = &t,
                                    .work = follow_routes});
        progress_end();
    } else {
        fail_status(self->path, RIDGEZ_ERROR_MEMORY);
    }
    free(t.routes);
    free(t.starts);
    return done;
}
