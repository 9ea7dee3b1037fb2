/* What pack and add share: storing files in an archive. */
#include "tools/ridgez/archive/store.h"

#include "codec/archive/packer.h"
#include "lib/ridgez_types.h"
#include "tools/common/message.h"
#include "tools/common/progress.h"
#include "tools/common/temporary.h"
#include "tools/ridgez/archive/archive_messages.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    const store *self;
    ridgez_archive *old;
    rdz_packer *packer;
    atomic_size_t taken;
    atomic_bool halted; /* by a failure that is not one file's */
} storing;

void store_collect(store *self, operands arguments)
{
    if (stat(self->path, &self->sources.archive) != 0)
        self->sources.archive = (struct stat){0};
    operands paths = {arguments.names + 1, arguments.count - 1};
    self->all_stored = sources_collect(&self->sources, paths, &self->list);
}

static bool fail_to_write(const store *self, ridgez_status status)
{
    if (status == RIDGEZ_ERROR_IO)
        return fail_errno(self->path, "cannot write");
    if (status == RIDGEZ_ERROR_DAMAGED)
        return fail(self->path, "verification failed: a stream does not decode to its image");
    return fail_status(self->path, status);
}

static bool same_attributes(const ridgez_attributes *a, const ridgez_attributes *b)
{
    return a->seconds == b->seconds && a->nanoseconds == b->nanoseconds && a->mode == b->mode;
}

/* Decides whether to store a file whose name the archive may have already. */
static bool check_name(const storing *run, const source *file, const ridgez_attributes *attributes,
                       const ridgez_image *image, bool *wanted)
{
    ridgez_entry entry;
    *wanted = true;
    if (!run->old || ridgez_archive_find(run->old, file->name, &entry) == RIDGEZ_ERROR_NOT_FOUND)
        return true;
    ridgez_entry_info info;
    ridgez_image kept = {0};
    ridgez_options options = {.max_pixels = run->self->images.max_pixels};
    ridgez_status status = ridgez_archive_inspect(run->old, &entry, &info);
    if (!status)
        status = ridgez_archive_read(run->old, &entry, &options, &kept);
    bool equal = !status && ridgez_image_equal(&kept, image);
    ridgez_image_free(&kept);
    if (status == RIDGEZ_ERROR_DAMAGED || status == RIDGEZ_ERROR_NEED_REFERENCE) {
        warning(file->path, "its entry was damaged, and is stored anew");
        return true;
    }
    if (status && !run->self->force)
        return check_entry(run->self->path, file->name, status);
    *wanted = run->self->force && !(equal && same_attributes(&info.attributes, attributes));
    if (equal && !*wanted)
        detail(file->path, "is in the archive already");
    return equal || *wanted ||
           fail(file->path, "not stored: the archive has another image of this name; "
                            "rename the file, or use -f to replace the entry");
}

static bool take_image(storing *run, size_t index, const struct stat *status,
                       const ridgez_image *image)
{
    const source *file = &run->self->sources.files[index];
    ridgez_attributes attributes = {status->st_mtim.tv_sec, (uint32_t)status->st_mtim.tv_nsec,
                                    status->st_mode & 0777, 0, {0}};
    bool wanted;
    bool allowed = check_name(run, file, &attributes, image, &wanted);
    if (!allowed || !wanted)
        return allowed;
    ridgez_status result = rdz_packer_take(run->packer, index, file->name, &attributes, image);
    if (result == RIDGEZ_ERROR_IO)
        return !atomic_exchange(&run->halted, true) && fail_to_write(run->self, result);
    run->taken += !result;
    return check_status(file->path, result);
}

static bool take_file(void *context, size_t index, void *result)
{
    (void)result;
    storing *run = context;
    const image_settings *settings = &run->self->images;
    input_file input;
    if (run->halted || !read_image_file(run->self->sources.files[index].path, settings, &input))
        return false;
    ridgez_image image = {0};
    bool parsed = parse_image(&input, settings, &image);
    input_free(&input);
    bool taken = parsed && take_image(run, index, &input.status, &image);
    ridgez_image_free(&image);
    return taken;
}

typedef struct {
    rdz_job *job;
    void *argument;
} job_call;

static bool call_job(void *context, size_t index, void *result)
{
    (void)result;
    const job_call *call = context;
    call->job(call->argument, index);
    return true;
}

static bool run_jobs(const void *context, size_t count, rdz_job *job, void *argument)
{
    const store *self = context;
    job_call call = {job, argument};
    return jobs_run(
        &(job_list){.count = count, .threads = self->threads, .context = &call, .work = call_job});
}

static bool commit(storing *run, int fd)
{
    bool sound = run->old && ridgez_archive_get_health(run->old) == RIDGEZ_ARCHIVE_SOUND;
    rdz_append append;
    ridgez_status status = rdz_append_begin(&append, fd, run->old);
    if (!status && run->taken)
        status = rdz_packer_finish(run->packer, &append);
    if (!status && (run->taken || !sound))
        status = rdz_append_commit(&append);
    rdz_append_end(&append);
    bool committed = !status || fail_to_write(run->self, status);
    progress_end();
    if (committed)
        detail(run->self->path, "stored %zu of %zu files", (size_t)run->taken,
               run->self->sources.count);
    return committed;
}

static bool take_and_commit(store *self, storing *run, int fd)
{
    self->all_stored &= jobs_run(&(job_list){.count = self->sources.count,
                                             .threads = self->threads,
                                             .label = "compressing",
                                             .context = run,
                                             .work = take_file});
    if (run->halted)
        return false;
    if (!run->old && !run->taken)
        return fail(self->path, "not written: there is no image to store");
    /* What the old archive holds of a file that cannot be read now may be its only copy. */
    if (!run->old && !self->all_stored && self->sources.archive.st_size)
        return fail(self->path, "not replaced, since not every file could be stored; "
                                "leave those out, or pack under another name");
    return commit(run, fd);
}

bool store_sources(store *self, int fd, ridgez_archive *old)
{
    /* Beside the archive, since /tmp may be memory, or no place for people's prints. */
    temporary scratch_file;
    int scratch = temporary_create(&scratch_file, AT_FDCWD, self->path, 0600);
    if (scratch < 0)
        return fail_errno(self->path, "cannot create a scratch file in its folder");
    temporary_remove(&scratch_file);
    storing run = {.self = self, .old = old};
    rdz_pack_settings settings = {.old = old,
                                  .scratch = scratch,
                                  .references = !self->no_references,
                                  .max_pixels = self->images.max_pixels,
                                  .level = self->level,
                                  .run = run_jobs,
                                  .context = self,
                                  .begin = progress_begin,
                                  .advance = progress_advance};
    bool stored =
        check_status(self->path, rdz_packer_create(&run.packer, &settings, self->sources.count)) &&
        take_and_commit(self, &run, fd);
    rdz_packer_free(run.packer);
    close(scratch);
    return stored;
}
