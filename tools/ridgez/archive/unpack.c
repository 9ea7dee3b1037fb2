/* ridgez unpack: restores entries as files, and writes nothing outside its folder. */
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/ridgez/archive/folders.h"
#include "tools/ridgez/archive/missing.h"
#include "tools/ridgez/commands.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    session work;
    name_options names;
    folder_tree tree;
    bool force, to_stdout, strip;
    ridgez_format format;
    atomic_bool failed;
} unpacking;

/* The format to write the entry's image in, or 0 to write the bytes of its file. */
static ridgez_format format_of(const unpacking *self, const ridgez_visit *visit)
{
    const ridgez_image *image = visit->image;
    if (!image || (visit->info->content != RIDGEZ_CONTENT_IMAGE && !self->format && !self->strip))
        return RIDGEZ_FORMAT_UNKNOWN;
    if (self->format)
        return self->format;
    if (ridgez_format_writable(image->format))
        return image->format;
    return format_for_path(visit->entry->name, image);
}

/* The pages belong to the library, so the text is left out of a copy of their list. */
static bool save_stripped(const char *path, const output_rules *rules, const ridgez_image *image,
                          ridgez_format format)
{
    size_t count = 1;
    for (const ridgez_image *page = image->next; page; page = page->next)
        count++;
    ridgez_image *pages = calloc(count, sizeof *pages);
    if (!pages)
        return fail_status(output_name(path, rules), RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; image; i++, image = image->next) {
        pages[i] = *image;
        pages[i].text = (ridgez_buffer){0};
        pages[i].next = image->next ? &pages[i + 1] : NULL;
    }
    bool saved = save_image(path, rules, pages, format);
    free(pages);
    return saved;
}

static bool write_piece(void *file, const uint8_t *data, size_t size)
{
    return output_write(file, data, size);
}

static bool write_link(const unpacking *self, const ridgez_entry *entry, const char *path,
                       const output_rules *rules)
{
    char target[RIDGEZ_MAX_NAME + 1];
    if (!read_link_entry(&self->work, entry, target))
        return false;
    if (self->to_stdout)
        return fail(self->work.path, "%s: is a link to %s; -c can write only a file", entry->name,
                    target);
    return output_link(path, rules, target);
}

/* RIDGEZ_ERROR_CANCELLED stands for a failure that has been reported. */
static ridgez_status write_output(const unpacking *self, const ridgez_visit *visit,
                                  const char *path, const output_rules *rules)
{
    if (visit->info->link)
        return write_link(self, visit->entry, path, rules) ? RIDGEZ_OK : RIDGEZ_ERROR_CANCELLED;
    ridgez_format format = format_of(self, visit);
    if (format) {
        bool saved = self->strip ? save_stripped(path, rules, visit->image, format)
                                 : save_image(path, rules, visit->image, format);
        return saved ? RIDGEZ_OK : RIDGEZ_ERROR_CANCELLED;
    }
    if (self->strip)
        warning(output_name(path, rules), "is not an image, so it keeps all its text");
    output_file file;
    if (!output_open(&file, path, rules))
        return RIDGEZ_ERROR_CANCELLED;
    ridgez_status status = ridgez_visit_read_file(visit, write_piece, &file);
    if (!status)
        return output_commit(&file) ? RIDGEZ_OK : RIDGEZ_ERROR_CANCELLED;
    int cause = errno;
    output_discard(&file);
    errno = cause;
    return status;
}

static ridgez_status write_file(unpacking *self, const ridgez_visit *visit, const char *name)
{
    ridgez_attributes attributes = visit->info->attributes;
    char *shown = path_join(self->tree.path, name);
    int folder = shown ? folders_enter(&self->tree, name, &attributes) : -1;
    rdz_access access = folders_access_for(&self->tree, attributes.mode);
    struct stat like = {.st_mode = S_IFREG,
                        .st_atim.tv_nsec = UTIME_OMIT,
                        .st_mtim = {(time_t)attributes.seconds, (long)attributes.nanoseconds}};
    output_rules rules = {.force = self->force,
                          .only_file = true,
                          .one_of_many = true,
                          .like = &like,
                          .access = &access,
                          .folder = folder,
                          .name = shown};
    ridgez_status status = folder < 0 ? RIDGEZ_ERROR_CANCELLED
                                      : write_output(self, visit, rdz_path_base(name), &rules);
    int cause = errno;
    if (!status)
        detail(shown, "written");
    if (folder >= 0)
        close(folder);
    free(shown);
    errno = cause;
    return status;
}

static ridgez_status restore(void *context, const ridgez_visit *visit)
{
    unpacking *self = context;
    const char *name = visit->entry->name;
    ridgez_status status = RIDGEZ_ERROR_CANCELLED;
    if (is_folder_entry(visit->entry))
        return RIDGEZ_OK;
    if (self->to_stdout) {
        status = write_output(self, visit, "-", &(output_rules){0});
    } else if (check_safe_name(&self->work, name)) {
        /* An image that is written in another format than its own gets a name to match. */
        ridgez_format format = format_of(self, visit);
        bool converted =
            format && (self->format || (visit->image->format && format != visit->image->format));
        char *renamed = converted ? path_for_format(name, format) : format_text("%s", name);
        status = renamed ? write_file(self, visit, renamed) : status;
        free(renamed);
    }
    if (status != RIDGEZ_ERROR_CANCELLED)
        return status;
    self->failed = true;
    return RIDGEZ_OK;
}

static bool restore_all(unpacking *self, const selection *chosen)
{
    session *work = &self->work;
    work->options.image_only = self->format || self->strip;
    work->options.strip = self->strip;
    ridgez_status status = ridgez_archive_visit(work->archive, chosen->entries, chosen->count,
                                                &work->options, restore, self);
    return session_check_events(work, status) && !self->failed;
}

static bool write_selected(unpacking *self, const selection *chosen)
{
    if (self->to_stdout && chosen->files != 1)
        return fail(self->work.path, "-c writes one file, but there %s; name one",
                    chosen->files ? "are several" : "is none");
    if (self->to_stdout)
        return restore_all(self, chosen);
    bool done;
    if (!folders_open(&self->tree, chosen, &done))
        return false;
    done &= restore_all(self, chosen);
    return folders_close(&self->tree) && done;
}

static bool unpack(unpacking *self, operands names)
{
    selection chosen = {0};
    bool done = select_entries(&chosen, &self->work, self->work.archive, names, &self->names,
                               !self->to_stdout);
    if (chosen.count)
        done &= write_selected(self, &chosen);
    selection_free(&chosen);
    return session_check_health(&self->work) && done;
}

int unpack_command(int argc, char **argv)
{
    unpacking self = {.tree.work = &self.work};
    const option table[] = {
        OPTION_TEXT(0, "out-dir", "DIR", &self.tree.path, "write into DIR, creating it"),
        OPTION_FLAG('c', "stdout", &self.to_stdout, "write one entry to standard output"),
        OPTION_FORCE(&self.force),
        OPTION_FORMAT(&self.format),
        OPTION_STRIP(&self),
        OPTION_FILES_FROM(&self.names, "NAMEs"),
        OPTION_EXCLUDE(&self.names),
        OPTION_JOBS(&self.work.threads),
        OPTION_MAX_PIXELS(&self.work.images),
        OPTIONS_END,
    };
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (self.to_stdout && self.tree.path)
        usage_error("-c cannot be combined with --out-dir");
    self.work.path = arguments.names[0];
    refuse_shared_input(self.work.path, &self.names);
    bool done = session_open(&self.work) &&
                unpack(&self, (operands){arguments.names + 1, arguments.count - 1});
    string_list_free(&self.names.excluded);
    return session_close(&self.work) && done ? EXIT_SUCCESS : EXIT_FAILURE;
}
