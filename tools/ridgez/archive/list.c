/* ridgez list: the names of an archive's entries or, with -v or --json, all about them. */
#include "codec/archive/archive.h"
#include "lib/ridgez_image.h"
#include "lib/ridgez_types.h"
#include "tools/common/json.h"
#include "tools/common/level.h"
#include "tools/common/message.h"
#include "tools/common/text.h"
#include "tools/ridgez/archive/archive_messages.h"
#include "tools/ridgez/archive/retrieve.h"
#include "tools/ridgez/commands.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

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

static void print_json(json_writer *json, const char *name, const ridgez_entry_info *info)
{
    json_begin_object(json, NULL);
    json_string(json, "name", name);
    json_bool(json, "lost", !info);
    if (info) {
        char mode[8];
        snprintf(mode, sizeof mode, "%04o", info->attributes.mode);
        double x_ppi, y_ppi;
        bool has_ppi = ridgez_resolution_ppi(&info->resolution, &x_ppi, &y_ppi);
        json_uint(json, "bytes", info->bytes);
        json_uint(json, "width", info->width);
        json_uint(json, "height", info->height);
        json_uint(json, "pages", info->pages);
        json_string(json, "format", info->format ? ridgez_format_name(info->format) : NULL);
        json_real(json, "ppi_x", has_ppi ? x_ppi : NAN);
        json_real(json, "ppi_y", has_ppi ? y_ppi : NAN);
        json_string(json, "level", level_of_model(info->model));
        json_string(json, "mode", mode);
        json_string(json, "modified", format_time(info->attributes.seconds, true).text);
        json_string(json, "reference", *info->reference ? info->reference : NULL);
        json_bool(json, "copy", info->copy);
        json_uint(json, "depth", info->depth);
    }
    json_end_object(json);
}

static void print_row(const char *name, const ridgez_entry_info *info)
{
    printf("%04o %8" PRIu64 " %5" PRIu32 "x%-5" PRIu32 " %-7s %s ", info->attributes.mode,
           info->bytes, info->width, info->height, info->model,
           format_time(info->attributes.seconds, false).text);
    print_safely(stdout, name);
    if (*info->reference)
        fputs(info->copy ? " = " : " given ", stdout);
    print_safely(stdout, info->reference);
    putchar('\n');
}

/* In rows if `json` is NULL. */
static bool print_details(const retrieval *self, json_writer *json)
{
    bool sound = true;
    for (size_t i = 0; i < self->selected.count; i++) {
        const ridgez_entry *entry = &self->selected.entries[i];
        ridgez_entry_info info;
        bool read = check_entry(self->path, entry->name,
                                ridgez_archive_inspect(self->archive, entry, &info));
        if (json)
            print_json(json, entry->name, read ? &info : NULL);
        else if (read)
            print_row(entry->name, &info);
        sound &= read;
    }
    return sound;
}

static bool print_document(const retrieval *self)
{
    json_writer json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "archive", self->path);
    json_begin_array(&json, "entries");
    bool sound = print_details(self, &json);
    json_end_array(&json);
    json_begin_object(&json, "total");
    json_uint(&json, "entries", self->selected.count);
    json_uint(&json, "bytes", self->archive->file.end);
    json_end_object(&json);
    json_end_object(&json);
    return sound;
}

static bool print_names(const rdz_table *table, bool raw)
{
    for (size_t i = 0; i < table->count; i++) {
        if (raw)
            fputs(table->entries[i].name, stdout);
        else
            print_safely(stdout, table->entries[i].name);
        putchar(raw ? 0 : '\n');
    }
    return true;
}

int list_command(int argc, char **argv)
{
    bool as_json = false, raw = false;
    const option table[] = {
        OPTION_JSON(&as_json),
        OPTION_FLAG('0', "null", &raw, "print the exact names, each ended by a NUL"),
        OPTIONS_END,
    };
    retrieval self = {.path = options_parse(argc, argv, table, 1, 1).names[0]};
    if (raw && (as_json || message_verbose))
        usage_error("-0 prints names only, and excludes -v and --json");
    bool sound = retrieval_open(&self) && retrieval_select(&self, "");
    if (sound) {
        sound = as_json           ? print_document(&self)
                : message_verbose ? print_details(&self, NULL)
                                  : print_names(&self.selected, raw);
        sound &= check_health(&self);
    }
    retrieval_close(&self);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
