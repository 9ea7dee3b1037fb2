/* Decoding lost entries by stand-ins for their references. repair.h has the idea. */
#include "codec/archive/write/repair/repair.h"

#include "codec/archive/read/decode.h"
#include "codec/archive/write/code.h"
#include "codec/archive/write/images.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TRIES = 4 /* members of one hash nearly always have the same pixels */
};

/* The attempt to rescue one entry. */
typedef struct {
    ridgez_archive_writer *writer;
    const rdz_members *stand_ins; /* the present files, sorted by hash */
    const rdz_lost_entry *lost;
    rdz_cursor cursor; /* in the archive of that entry */

    /* Once it is decoded. */
    const rdz_summary *record;
    rdz_content content;
} rescuing;

/* ---- Decoding. */

/* Tries to decode an entry with the members of this hash as its reference. */
static ridgez_status try_stand_ins(rescuing *rescue, const rdz_summary *entry, uint32_t hash,
                                   rdz_content *content, bool *decoded)
{
    *decoded = false;
    rdz_members found = rdz_members_with_hash(rescue->stand_ins, hash);
    for (size_t i = 0; i < found.count && i < MAX_TRIES; i++) {
        rdz_content reference;
        ridgez_status status = rdz_member_content(rescue->writer, found.at[i], &reference);
        if (!status)
            status = rdz_decode_entry(&rescue->cursor, entry, &reference.image, content);
        rdz_content_free(&reference);
        *decoded = !status;
        if (*decoded || rdz_is_fatal(status))
            return status;
        rdz_content_free(content);
    }
    return RIDGEZ_OK;
}

static ridgez_status decode_by_stand_in(rescuing *rescue, const rdz_summary *entry,
                                        rdz_content *content, bool *decoded)
{
    bool is_copy = entry->stored.type == RDZ_RECORD_COPY;
    uint32_t hash = is_copy ? entry->stored.entry.hash : rdz_page_hash(entry->reference_checksum);
    ridgez_status status = try_stand_ins(rescue, entry, hash, content, decoded);
    if (status || *decoded)
        return status;
    /* A stream tells only of its reference's first page. The index has the hash of all pages. */
    const rdz_lost_entry *reference =
        rdz_find_lost(&rescue->writer->lost, rescue->lost->archive, entry->stored.reference);
    if (!reference || reference->entry.hash == hash)
        return RIDGEZ_OK;
    return try_stand_ins(rescue, entry, reference->entry.hash, content, decoded);
}

/* Decodes an entry by a stand-in for its reference, or else by the reference itself, which is
 * decoded in the same way. The caller frees the content, even after a failure. */
static ridgez_status decode_in_chain(rescuing *rescue, const rdz_summary *entry,
                                     unsigned depth_left, rdz_content *content)
{
    *content = (rdz_content){0};
    if (!rdz_holds_image(entry->stored.type) || !depth_left)
        return RIDGEZ_ERROR_DAMAGED;
    if (!rdz_has_reference(entry->stored.type))
        return rdz_decode_entry(&rescue->cursor, entry, NULL, content);
    bool decoded;
    ridgez_status status = decode_by_stand_in(rescue, entry, content, &decoded);
    if (status || decoded)
        return status;

    const rdz_summary *reference_entry;
    rdz_content reference = {0};
    status = rdz_summary_read(rescue->lost->archive, entry->stored.reference, &reference_entry);
    if (!status)
        status = decode_in_chain(rescue, reference_entry, depth_left - 1, &reference);
    if (!status)
        status = rdz_decode_entry(&rescue->cursor, entry, &reference.image, content);
    rdz_content_free(&reference);
    return status;
}

/* Sets `record` and `content`. An entry of a whole file must also rebuild that file. */
static ridgez_status decode_lost(rescuing *rescue)
{
    const rdz_lost_entry *lost = rescue->lost;
    ridgez_status status = rdz_summary_read(lost->archive, lost->entry.position, &rescue->record);
    if (status)
        return status;
    if (strcmp(rescue->record->name, lost->entry.name) != 0)
        return RIDGEZ_ERROR_DAMAGED;
    status = decode_in_chain(rescue, rescue->record, RDZ_MAX_CHAIN, &rescue->content);
    if (status || rescue->content.holds != RIDGEZ_CONTENT_FILE)
        return status;
    ridgez_buffer file;
    status = rdz_content_to_file(&rescue->content, &rescue->cursor.options, &file);
    ridgez_buffer_free(&file);
    return status;
}

/* ---- Putting a decoded entry back. */

static bool is_member_of(const rdz_member *member, const rdz_lost_entry *lost)
{
    return rdz_is_carried_entry(member, lost->archive, lost->entry.position);
}

/* An entry that has a member keeps it, since other members may have that as their reference. */
static ridgez_status find_or_install_member(ridgez_archive_writer *writer,
                                            const rdz_lost_entry *lost, rdz_member **member)
{
    *member = rdz_member_latest(&writer->members, lost->entry.name);
    if (is_member_of(*member, lost))
        return RIDGEZ_OK;
    if (rdz_name_clashes(&writer->members, writer->old, lost->entry.name))
        return RIDGEZ_ERROR_EXISTS;
    *member = rdz_member_create_carried(lost->archive, &lost->entry);
    return *member ? rdz_install_member(writer, *member) : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status restore(rescuing *rescue)
{
    ridgez_archive_writer *writer = rescue->writer;
    const rdz_summary *record = rescue->record;
    rdz_member *member;
    ridgez_status status = find_or_install_member(writer, rescue->lost, &member);
    if (status)
        return status;
    member->presence = RDZ_MEMBER_PRESENT;
    if (!member->new_attributes)
        member->stored.attributes = record->stored.attributes;
    member->stored.attributes.hidden |= rescue->lost->hidden;
    /* A copy's own stream has no pixels, and so no level. */
    bool is_copy = record->stored.type == RDZ_RECORD_COPY;
    member->level = is_copy ? writer->task.options.level : record->level;
    rdz_require_change(writer, RDZ_CHANGE_APPEND);
    rdz_task_notify(&writer->task,
                    (ridgez_event){.kind = RIDGEZ_EVENT_CORRECTED,
                                   .name = member->name,
                                   .text = "restored by another copy of what it depends on"});
    return rdz_recode_image(writer, member, &rescue->content, rescue->cursor.options.monitor);
}

/* An image that is stored without its file does not differ from a file that holds that image. */
static ridgez_status compare_with_holder(rescuing *rescue, const rdz_member *holder, bool *same)
{
    const rdz_content *rescued = &rescue->content;
    rdz_content held;
    ridgez_status status = rdz_member_content(rescue->writer, holder, &held);
    bool both_files = held.holds == RIDGEZ_CONTENT_FILE && rescued->holds == RIDGEZ_CONTENT_FILE;
    bool files_differ = both_files && held.file_checksum != rescued->file_checksum;
    *same = !status && !files_differ && rdz_same_images(&held.image, &rescued->image);
    rdz_content_free(&held);
    return rdz_only_fatal(status);
}

/* Something else has the rescued entry's name, so the rule for a taken name applies after all. That
 * has had its event, and cannot be refused alone any more. So a refusal fails the commit. */
static ridgez_status replace_or_refuse(rescuing *rescue)
{
    ridgez_archive_writer *writer = rescue->writer;
    if (writer->task.options.replace) {
        bool is_newcomer = rescue->lost->archive != writer->old;
        return is_newcomer ? restore(rescue) : RIDGEZ_OK;
    }
    rdz_task_notify(&writer->task, (ridgez_event){.kind = RIDGEZ_EVENT_FAILED,
                                                  .name = rescue->lost->entry.name,
                                                  .status = RIDGEZ_ERROR_EXISTS});
    return rdz_report(writer->task.options.monitor, RIDGEZ_ERROR_EXISTS,
                      "not changed, since an entry that can be restored would be replaced");
}

static ridgez_status put_back(rescuing *rescue)
{
    const ridgez_archive_writer *writer = rescue->writer;
    const char *name = rescue->lost->entry.name;
    const rdz_member *holder = rdz_member_find(&writer->members, name);
    if (!holder) {
        bool clashes = rdz_name_clashes(&writer->members, writer->old, name);
        return clashes ? replace_or_refuse(rescue) : restore(rescue);
    }
    bool same;
    ridgez_status status = compare_with_holder(rescue, holder, &same);
    return status || same ? status : replace_or_refuse(rescue);
}

/* The entry stays pending if it cannot be decoded. The result is a failure only if the commit
 * cannot go on. */
static ridgez_status try_rescue(ridgez_archive_writer *writer, const rdz_members *stand_ins,
                                rdz_lost_entry *lost)
{
    rescuing rescue = {.writer = writer, .stand_ins = stand_ins, .lost = lost};
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, lost->entry.name, NULL);
    const ridgez_options options = {.max_pixels = writer->task.options.max_pixels,
                                    .monitor = &listener.monitor,
                                    .threads = writer->task.options.threads};
    rdz_cursor_init(&rescue.cursor, lost->archive, &options);
    rescue.cursor.pattern_archives = writer->lost.pattern_sources;

    ridgez_status status = decode_lost(&rescue);
    if (status) {
        status = rdz_only_fatal(status);
    } else {
        lost->state = RDZ_LOST_RECOVERED;
        status = put_back(&rescue);
    }
    rdz_content_free(&rescue.content);
    rdz_cursor_free(&rescue.cursor);
    return status;
}

/* ---- The rounds. */

/* Whether the writer has what the entry held. Either a mirror has mended it where it lies, or it is
 * an entry of another archive that the writer has too. */
static bool needs_no_rescue(const ridgez_archive_writer *writer, const rdz_lost_entry *lost)
{
    const rdz_member *holder = rdz_member_find(&writer->members, lost->entry.name);
    if (is_member_of(holder, lost))
        return true;
    return holder && lost->archive != writer->old && holder->stored.entry.hash == lost->entry.hash;
}

static bool is_removed(const ridgez_archive_writer *writer, const rdz_lost_entry *lost)
{
    const rdz_member *member = rdz_member_latest(&writer->members, lost->entry.name);
    return member && member->presence == RDZ_MEMBER_REMOVED;
}

static ridgez_status list_stand_ins(const ridgez_archive_writer *writer, rdz_members *stand_ins)
{
    const rdz_members *all = &writer->members.all;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < all->count && !status; i++)
        if (rdz_is_present(all->at[i]) && !rdz_is_folder_name(all->at[i]->name))
            status = rdz_members_add(stand_ins, all->at[i]);
    rdz_members_sort_by_hash(stand_ins);
    return status;
}

static ridgez_status rescue_round(ridgez_archive_writer *writer, bool *any_rescued)
{
    *any_rescued = false;
    rdz_members stand_ins = {0};
    ridgez_status status = list_stand_ins(writer, &stand_ins);
    if (!status)
        status = rdz_task_stage(&writer->task, "rescuing", writer->lost.count);
    for (size_t i = 0; i < writer->lost.count && !status; i++) {
        rdz_lost_entry *lost = &writer->lost.at[i];
        if (lost->state == RDZ_LOST_PENDING && needs_no_rescue(writer, lost))
            lost->state = RDZ_LOST_RECOVERED;
        if (lost->state == RDZ_LOST_PENDING && !is_removed(writer, lost)) {
            status = try_rescue(writer, &stand_ins, lost);
            *any_rescued |= lost->state == RDZ_LOST_RECOVERED;
        }
        if (!status)
            status = rdz_task_advance(&writer->task, 1);
    }
    rdz_members_free(&stand_ins);
    return status;
}

/* ---- Giving up the rest. */

/* Two archives, or two checks of one, may have lost the same name, and the caller is told once.
 * `told` has a flag for each member. This sets the name's flag, and returns what it was. */
static bool mark_told(const ridgez_archive_writer *writer, const char *name, bool *told)
{
    const rdz_member *member = rdz_member_latest(&writer->members, name);
    if (!member)
        return false;
    bool was_told = told[member->index];
    told[member->index] = true;
    return was_told;
}

static ridgez_status give_up_pending(ridgez_archive_writer *writer, bool *any_lost)
{
    const rdz_lost_entries *all = &writer->lost;
    bool *told = calloc(writer->members.all.count + 1, sizeof *told);
    if (!told)
        return RIDGEZ_ERROR_MEMORY;
    for (size_t i = 0; i < all->count; i++)
        if (all->at[i].state == RDZ_LOST_GIVEN_UP)
            mark_told(writer, all->at[i].entry.name, told);

    for (size_t i = 0; i < all->count; i++) {
        rdz_lost_entry *lost = &all->at[i];
        if (lost->state != RDZ_LOST_PENDING)
            continue;
        lost->state = RDZ_LOST_GIVEN_UP;
        const char *name = lost->entry.name;
        ridgez_event event = {.kind = RIDGEZ_EVENT_LOST, .name = name, .status = lost->cause};
        bool is_replaced = lost->archive == writer->old && rdz_member_find(&writer->members, name);
        if (is_replaced)
            event = (ridgez_event){.kind = RIDGEZ_EVENT_WARNING,
                                   .name = name,
                                   .text = "its entry was damaged, and is stored anew"};
        else
            *any_lost = true;
        bool was_told = mark_told(writer, name, told);
        if (!was_told)
            rdz_task_notify(&writer->task, event);
    }
    free(told);
    return RIDGEZ_OK;
}

ridgez_status rdz_rescue_lost_entries(ridgez_archive_writer *writer, bool *any_lost)
{
    *any_lost = false;
    if (!writer->lost.count)
        return RIDGEZ_OK;
    if (writer->old && !rdz_archives_add(&writer->lost.pattern_sources, writer->old))
        return RIDGEZ_ERROR_MEMORY;
    rdz_lost_entries_sort(&writer->lost);
    bool any_rescued;
    do {
        ridgez_status status = rescue_round(writer, &any_rescued);
        if (status)
            return status;
    } while (any_rescued);
    return give_up_pending(writer, any_lost);
}
