/* ridgez list: the names of an archive's entries or, with -v or --json, all about them. */
#include "tools/common/message.h"
#include "tools/common/models.h"
#include "tools/ridgez/archive/missing.h"
#include "tools/ridgez/commands.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    session work;
    selection chosen;
    bool as_json, raw, folders;
} listing;

typedef struct {
    char text[64];
} time_text;

static time_text format_time(int64_t seconds, bool universal)
{
    time_text result = {"?"};
    time_t time = (time_t)seconds;
    struct tm parts;
    if (universal && gmtime_r(&time, &parts))
        strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    if (!universal && localtime_r(&time, &parts))
        strftime(result.text, sizeof result.text, "%Y-%m-%d %H:%M", &parts);
    return result;
}

/* The target is left empty unless the entry is a link. */
static bool inspect(const listing *self, const ridgez_entry *entry, ridgez_entry_info *info,
                    char target[RIDGEZ_MAX_NAME + 1])
{
    *target = 0;
    const char *path = self->work.path;
    ridgez_status status = ridgez_archive_inspect(self->work.archive, entry, info);
    if (status == RIDGEZ_ERROR_DAMAGED || status == RIDGEZ_ERROR_NEED_REFERENCE)
        return fail(path, "%s: lost: %s", entry->name,
                    status == RIDGEZ_ERROR_DAMAGED ? "the entry is damaged"
                                                   : "it depends on a damaged entry");
    if (status == RIDGEZ_ERROR_IO)
        return fail_errno(path, entry->name);
    if (info->corrected)
        warning(path, "%s: has a wrong byte, but can still be read" REPAIR_HINT, entry->name);
    if (status)
        return fail(path, "%s: %s", entry->name, ridgez_status_text(status));
    return !info->link || read_link_entry(&self->work, entry, target);
}

static void print_json_file(json_writer *json, const ridgez_entry_info *info, const char *target)
{
    double x_ppi, y_ppi;
    bool has_ppi = ridgez_resolution_ppi(&info->resolution, &x_ppi, &y_ppi);
    json_uint(json, "bytes", info->bytes);
    json_string(json, "content", content_name(info->content));
    json_real(json, "file_bytes", info->content ? (double)info->file_size : NAN);
    json_string(json, "kind", info->pages ? kind_name(info->kind) : NULL);
    json_bool(json, "binarized", info->binarized);
    json_uint(json, "width", info->width);
    json_uint(json, "height", info->height);
    json_uint(json, "pages", info->pages);
    json_uint(json, "wsq_images", info->wsq_images);
    json_string(json, "format", info->format ? ridgez_format_name(info->format) : NULL);
    json_real(json, "ppi_x", has_ppi ? x_ppi : NAN);
    json_real(json, "ppi_y", has_ppi ? y_ppi : NAN);
    json_string(json, "level", info->has_level ? ridgez_level_name(info->level) : NULL);
    json_string(json, "reference", *info->reference ? info->reference : NULL);
    json_bool(json, "copy", info->copy);
    json_uint(json, "depth", info->depth);
    json_bool(json, "sensor", info->sensor);
    json_string(json, "link", info->link ? target : NULL);
}

static bool print_json_entries(const listing *self, json_writer *json, bool folders)
{
    bool sound = true;
    json_begin_array(json, folders ? "folders" : "entries");
    for (size_t i = 0; i < self->chosen.count; i++) {
        const ridgez_entry *entry = &self->chosen.entries[i];
        if (is_folder_entry(entry) != folders)
            continue;
        ridgez_entry_info info;
        char target[RIDGEZ_MAX_NAME + 1];
        bool read = inspect(self, entry, &info, target);
        char mode[8];
        snprintf(mode, sizeof mode, "%04o", info.attributes.mode);
        json_begin_object(json, NULL);
        json_string(json, "name", entry->name);
        json_bool(json, "lost", !read);
        if (read) {
            json_string(json, "mode", mode);
            json_string(json, "modified", format_time(info.attributes.seconds, true).text);
        }
        if (read && !folders)
            print_json_file(json, &info, target);
        json_end_object(json);
        sound &= read;
    }
    json_end_array(json);
    return sound;
}

static bool print_json(const listing *self)
{
    json_writer json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "archive", self->work.path);
    bool sound = print_json_entries(self, &json, false);
    sound &= print_json_entries(self, &json, true);
    json_begin_object(&json, "total");
    json_uint(&json, "entries", self->chosen.files);
    json_uint(&json, "bytes", ridgez_archive_size(self->work.archive));
    json_end_object(&json);
    json_end_object(&json);
    return sound;
}

static bool print_row(const listing *self, const ridgez_entry *entry)
{
    ridgez_entry_info info;
    char target[RIDGEZ_MAX_NAME + 1];
    if (!inspect(self, entry, &info, target))
        return false;
    const char *level = info.model;
    if (is_folder_entry(entry))
        level = "folder";
    else if (info.link)
        level = "link";
    printf("%04o %8" PRIu64 " %5" PRIu32 "x%-5" PRIu32 " %-7s %s ", info.attributes.mode,
           info.bytes, info.width, info.height, level,
           format_time(info.attributes.seconds, false).text);
    print_safely(stdout, entry->name);
    if (*info.reference)
        fputs(info.copy ? " = " : " given ", stdout);
    print_safely(stdout, info.reference);
    if (info.link)
        fputs(" -> ", stdout);
    print_safely(stdout, target);
    if (info.content == RIDGEZ_CONTENT_IMAGE)
        fputs(info.binarized ? " (image only, greys discarded)" : " (image only)", stdout);
    if (info.wsq_images)
        printf(" (%" PRIu32 " WSQ %s)", info.wsq_images, info.wsq_images == 1 ? "image" : "images");
    putchar('\n');
    return true;
}

static bool print_lines(const listing *self)
{
    bool sound = true;
    for (size_t i = 0; i < self->chosen.count; i++) {
        const ridgez_entry *entry = &self->chosen.entries[i];
        if (is_folder_entry(entry) && !self->folders)
            continue;
        if (message_verbose) {
            sound &= print_row(self, entry);
        } else if (self->raw) {
            fputs(entry->name, stdout);
            putchar(0);
        } else {
            print_safely(stdout, entry->name);
            putchar('\n');
        }
    }
    return sound;
}

int list_command(int argc, char **argv)
{
    listing self = {0};
    name_options names = {0};
    const option table[] = {
        OPTION_JSON(&self.as_json),
        OPTION_FLAG('0', "null", &self.raw, "print the exact names, each ended by a NUL"),
        OPTION_FLAG(0, "folders", &self.folders, "list the folders too"),
        OPTION_EXCLUDE(&names),
        OPTIONS_END,
    };
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (self.raw && (self.as_json || message_verbose))
        usage_error("-0 prints only names, so it cannot be combined with -v or --json");
    self.work.path = arguments.names[0];
    bool sound = session_open(&self.work);
    if (sound) {
        sound = select_entries(&self.chosen, &self.work, self.work.archive,
                               (operands){arguments.names + 1, arguments.count - 1}, &names, false);
        sound &= self.as_json ? print_json(&self) : print_lines(&self);
        sound &= session_check_health(&self.work);
    }
    selection_free(&self.chosen);
    string_list_free(&names.excluded);
    return session_close(&self.work) && sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
