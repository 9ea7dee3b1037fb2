/* Settling the casualties: the entries that could not be decoded from their own archive.
 *
 * Such an entry is often intact, and only its reference is damaged. Any member with that
 * reference's pixels can stand in for it, whatever its name and wherever it came from. A stream
 * checks the pixels that it is given, so a wrong stand-in can do no harm. The rescued entry becomes
 * a new member, and may then stand in for the reference of another. A sensor's pattern may likewise
 * come from any of the archives. */
#include "codec/archive/source.h"
#include "codec/archive/write/writer.h"
#include "lib/base/monitor.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TRIES = 4 /* members of one hash nearly always have the same pixels */
};

typedef struct {
    ridgez_archive_writer *writer;
    rdz_members stand_ins; /* the present members, by hash */
    const rdz_casualty *casualty;
    rdz_cursor cursor; /* in the archive of that casualty */
} rescuing;

/* References come before the entries that depend on them. */
static int by_place(const void *first, const void *second)
{
    const rdz_casualty *a = first, *b = second;
    if (a->from != b->from)
        return (uintptr_t)a->from < (uintptr_t)b->from ? -1 : 1;
    return (a->entry.position > b->entry.position) - (a->entry.position < b->entry.position);
}

static ridgez_status try_stand_ins(rescuing *run, const rdz_summary *link, uint32_t hash,
                                   rdz_content *content)
{
    size_t count;
    rdz_member **found = rdz_members_of_hash(&run->stand_ins, hash, &count);
    for (size_t i = 0; i < count && i < MAX_TRIES; i++) {
        rdz_content reference;
        ridgez_status status = rdz_member_content(run->writer, found[i], &reference);
        if (!status)
            status = rdz_decode_link(&run->cursor, link, &reference.image, content);
        rdz_content_free(&reference);
        if (!status || rdz_is_fatal(status))
            return status;
        rdz_content_free(content);
    }
    return RIDGEZ_ERROR_NEED_REFERENCE;
}

static ridgez_status decode_by_stand_in(rescuing *run, const rdz_summary *link,
                                        rdz_content *content)
{
    uint32_t hash = link->stored.type == RDZ_RECORD_COPY ? link->stored.entry.hash
                                                         : rdz_page_hash(link->reference_checksum);
    ridgez_status status = try_stand_ins(run, link, hash, content);
    if (status != RIDGEZ_ERROR_NEED_REFERENCE)
        return status;
    /* A stream tells only of its reference's first page. The index has the hash of all pages. */
    const rdz_casualties *all = &run->writer->casualties;
    rdz_casualty key = {.from = run->casualty->from, .entry.position = link->stored.reference};
    const rdz_casualty *reference = bsearch(&key, all->at, all->count, sizeof key, by_place);
    if (!reference || reference->entry.hash == hash)
        return status;
    return try_stand_ins(run, link, reference->entry.hash, content);
}

/* Decodes a link by a stand-in for its reference, or else by the reference, decoded in the same
 * way. The caller frees the content, even after a failure. */
static ridgez_status decode_somehow(rescuing *run, const rdz_summary *link, unsigned links_left,
                                    rdz_content *content)
{
    *content = (rdz_content){0};
    if (!rdz_holds_image(link->stored.type) || !links_left)
        return RIDGEZ_ERROR_DAMAGED;
    if (!rdz_has_reference(link->stored.type))
        return rdz_decode_link(&run->cursor, link, NULL, content);
    ridgez_status status = decode_by_stand_in(run, link, content);
    if (status != RIDGEZ_ERROR_NEED_REFERENCE)
        return status;
    const rdz_summary *above;
    rdz_content reference = {0};
    status = rdz_summary_read(run->casualty->from, link->stored.reference, &above);
    if (!status)
        status = decode_somehow(run, above, links_left - 1, &reference);
    if (!status)
        status = rdz_decode_link(&run->cursor, link, &reference.image, content);
    rdz_content_free(&reference);
    return status;
}

static ridgez_status verify_file(const rescuing *run, const rdz_content *content)
{
    ridgez_buffer file = {0};
    ridgez_status status = RIDGEZ_OK;
    if (content->holds == RIDGEZ_CONTENT_FILE)
        status = rdz_content_to_file(content, &run->cursor.options, &file);
    ridgez_buffer_free(&file);
    return status;
}

static bool is_member_of(const rdz_member *member, const rdz_casualty *casualty)
{
    return member && member->from == casualty->from && member->origin == casualty->entry.position;
}

/* Makes the casualty a new member. */
static ridgez_status restore(rescuing *run, const rdz_summary *own, const rdz_content *content)
{
    ridgez_archive_writer *writer = run->writer;
    const rdz_casualty *casualty = run->casualty;
    /* If it has a member already, others may depend on that. */
    rdz_member *member = rdz_member_latest(writer, own->name);
    if (!is_member_of(member, casualty)) {
        member = rdz_member_create(own->name, "");
        ridgez_status status = member ? rdz_member_install(writer, member) : RIDGEZ_ERROR_MEMORY;
        if (status)
            return status;
        member->from = casualty->from;
        member->origin = casualty->entry.position;
    }
    if (!member->new_attributes)
        member->stored.attributes = own->stored.attributes;
    member->stored.attributes.hidden |= casualty->hidden;
    member->present = writer->changed = true;
    member->parent = NULL;
    /* A copy's own stream has no pixels, and so no level. */
    bool is_copy = own->stored.type == RDZ_RECORD_COPY;
    member->level = is_copy ? writer->task.options.level : own->level;
    rdz_task_notify(&writer->task,
                    (ridgez_event){.kind = RIDGEZ_EVENT_CORRECTED,
                                   .name = member->name,
                                   .text = "restored by another copy of what it is coded by"});
    return rdz_member_take(writer, member, content, run->cursor.options.monitor);
}

/* An image that is stored alone does not differ from a file that holds that image. */
static ridgez_status compare_with(ridgez_archive_writer *writer, const rdz_member *holder,
                                  const rdz_content *content, bool *same)
{
    rdz_content held = {0};
    ridgez_status status = rdz_member_content(writer, holder, &held);
    bool both_files = held.holds == RIDGEZ_CONTENT_FILE && content->holds == RIDGEZ_CONTENT_FILE;
    *same = !status && rdz_same_images(&held.image, &content->image) &&
            (!both_files || held.file_checksum == content->file_checksum);
    rdz_content_free(&held);
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

/* Another member has the casualty's name, so the rule for a name that is taken applies after all.
 * That member has had its event and cannot be refused alone any more, so the commit fails. */
static ridgez_status resolve_name(rescuing *run, const rdz_member *holder, const rdz_summary *own,
                                  const rdz_content *content)
{
    ridgez_archive_writer *writer = run->writer;
    bool same;
    ridgez_status status = compare_with(writer, holder, content, &same);
    if (status || same)
        return status;
    if (writer->task.options.replace)
        return run->casualty->from == writer->old ? RIDGEZ_OK : restore(run, own, content);
    rdz_task_notify(&writer->task, (ridgez_event){.kind = RIDGEZ_EVENT_FAILED,
                                                  .name = own->name,
                                                  .status = RIDGEZ_ERROR_EXISTS});
    return rdz_report(writer->task.options.monitor, RIDGEZ_ERROR_EXISTS,
                      "not changed, since an entry that can be restored would be replaced");
}

/* The result is a failure only if the commit cannot go on. */
static ridgez_status try_rescue(rescuing *run, rdz_casualty *casualty)
{
    ridgez_archive_writer *writer = run->writer;
    rdz_listener listener;
    rdz_listen(&listener, &writer->task, casualty->entry.name, NULL);
    run->casualty = casualty;
    rdz_cursor_init(&run->cursor, casualty->from,
                    &(ridgez_options){.max_pixels = writer->task.options.max_pixels,
                                      .monitor = &listener.monitor});
    run->cursor.others = writer->archives;
    const rdz_summary *own;
    rdz_content content = {0};
    ridgez_status status = rdz_summary_read(casualty->from, casualty->entry.position, &own);
    if (!status && strcmp(own->name, casualty->entry.name) != 0)
        status = RIDGEZ_ERROR_DAMAGED;
    if (!status)
        status = decode_somehow(run, own, RDZ_MAX_LINKS, &content);
    if (!status)
        status = verify_file(run, &content);
    casualty->settled = !status;
    if (casualty->settled) {
        const rdz_member *holder = rdz_member_find(writer, own->name);
        status = holder ? resolve_name(run, holder, own, &content) : restore(run, own, &content);
    }
    rdz_content_free(&content);
    return casualty->settled || rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

/* Whether the writer has what the casualty held: it was mended where it lies, or it is an entry of
 * another archive that the writer has too. */
static bool is_needless(const ridgez_archive_writer *writer, const rdz_casualty *casualty)
{
    const rdz_member *holder = rdz_member_find(writer, casualty->entry.name);
    if (is_member_of(holder, casualty))
        return true;
    return holder && casualty->from != writer->old &&
           holder->stored.entry.hash == casualty->entry.hash;
}

static bool is_removed(const ridgez_archive_writer *writer, const rdz_casualty *casualty)
{
    const rdz_member *member = rdz_member_latest(writer, casualty->entry.name);
    return member && member->removed;
}

static bool is_present(const rdz_member *member)
{
    return member->present && !rdz_is_folder_name(member->name);
}

static ridgez_status rescue_round(rescuing *run, bool *any_rescued)
{
    ridgez_archive_writer *writer = run->writer;
    *any_rescued = false;
    ridgez_status status = rdz_members_by_hash(writer, is_present, &run->stand_ins);
    if (!status)
        status = rdz_task_stage(&writer->task, "rescuing", writer->casualties.count);
    for (size_t i = 0; i < writer->casualties.count && !status; i++) {
        rdz_casualty *casualty = &writer->casualties.at[i];
        casualty->settled |= is_needless(writer, casualty);
        if (!casualty->settled && !is_removed(writer, casualty)) {
            status = try_rescue(run, casualty);
            *any_rescued |= casualty->settled;
        }
        if (!status)
            status = rdz_task_advance(&writer->task, 1);
    }
    return status;
}

/* Tells what has become of a casualty that could not be rescued. True if it is lost. */
static bool give_up(ridgez_archive_writer *writer, const rdz_casualty *casualty)
{
    ridgez_event event = {.kind = RIDGEZ_EVENT_LOST, .name = casualty->entry.name};
    rdz_member *member = rdz_member_latest(writer, event.name);
    bool replaced = member && member->present && casualty->from == writer->old;
    if (replaced) {
        event.kind = RIDGEZ_EVENT_WARNING;
        event.text = "its entry was damaged, and is stored anew";
    } else {
        event.status = casualty->loss;
    }
    /* Two archives, or two checks of one, may have lost the same name. */
    if (!member || !member->loss_told)
        rdz_task_notify(&writer->task, event);
    if (member)
        member->loss_told = true;
    return !replaced;
}

ridgez_status rdz_settle_casualties(ridgez_archive_writer *writer, bool may_lose)
{
    rdz_casualties *casualties = &writer->casualties;
    if (!casualties->count)
        return RIDGEZ_OK;
    if (writer->old && !rdz_archives_add(&writer->archives, writer->old))
        return RIDGEZ_ERROR_MEMORY;
    qsort(casualties->at, casualties->count, sizeof *casualties->at, by_place);
    rescuing run = {.writer = writer};
    ridgez_status status = RIDGEZ_OK;
    for (bool any_rescued = true; any_rescued && !status;)
        status = rescue_round(&run, &any_rescued);
    free((void *)run.stand_ins.at);
    bool any_lost = false;
    for (size_t i = 0; i < casualties->count && !status; i++) {
        if (!casualties->at[i].settled)
            any_lost |= give_up(writer, &casualties->at[i]);
        casualties->at[i].settled = true;
    }
    if (!status && any_lost && !may_lose)
        return RIDGEZ_ERROR_INCOMPLETE;
    return status;
}
