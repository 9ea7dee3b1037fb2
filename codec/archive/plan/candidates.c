/* Step 3 of the plan: choosing the old entries that new prints may take as their references.
 *
 * An archive stores no descriptors, so an old entry must be decoded before it can be compared. The
 * time of an `add` should follow the size of the change, and not that of the archive. So only two
 * sorts of old entries are *candidates*.
 *
 *   Likely references: the entries that the new names point to (names.c), and what is left of an
 *   orphan's chain (carry.c).
 *
 *   The latest entries, since a finger's impressions, or a print and its near copies, are often
 *   added one after the other. Grey entries take long to decode, so far fewer of them count. */
#include "codec/archive/plan/near_copies.h"
#include "codec/archive/plan/steps.h"
#include "codec/archive/write/images.h"
#include "lib/align/align.h"
#include "lib/sys/array.h"

#include <stdlib.h>

enum {
    LATEST_BILEVEL = 64,
    LATEST_GREY_PIXELS = 1 << 18,       /* two prints of the usual size, or dozens of small ones */
    LATEST_WINDOW = 4 * LATEST_BILEVEL, /* they are sought among so many last entries of any sort */

    FEW_PRINTS = 4, /* with at most so many new prints, the candidates are screened */
    TOP_DEPTH = 1   /* screening starts with those that lie no deeper than this */
};

typedef struct {
    rdz_member *member;
    uint64_t root;    /* the position of the entry that its chain ends at, which names its tree */
    bool is_top;      /* it lies no deeper than TOP_DEPTH */
    bool may_be_mate; /* of a top, after screening */
} candidate;

typedef struct {
    candidate *at;
    size_t count, capacity;
} candidate_list;

static unsigned kind_bit(ridgez_kind kind)
{
    return 1U << kind;
}

/* ---- Choosing them. */

/* What may still be chosen. */
typedef struct {
    unsigned kinds; /* of the new prints */
    /* For the latest entries. */
    size_t window;
    size_t bilevel_prints;
    uint64_t grey_pixels;
} allowance;

static allowance allow_for(const rdz_prints *prints)
{
    allowance allowed = {0};
    for (size_t i = 0; i < prints->new_count; i++) {
        const rdz_member *print = prints->all.at[i];
        allowed.kinds |= kind_bit(print->analysis->kind);
        if (print->origin.archive)
            continue; /* it is an entry that is coded again, so the latest are nothing to it */
        allowed.window = LATEST_WINDOW;
        if (print->analysis->kind == RIDGEZ_KIND_BILEVEL)
            allowed.bilevel_prints = LATEST_BILEVEL;
        else
            allowed.grey_pixels = LATEST_GREY_PIXELS;
    }
    return allowed;
}

/* Counts one of the latest entries against the allowance, if there is room for it. */
static bool take_as_latest(allowance *allowed, const rdz_summary *entry)
{
    if (entry->kind == RIDGEZ_KIND_BILEVEL) {
        if (!allowed->bilevel_prints)
            return false;
        allowed->bilevel_prints--;
        return true;
    }
    uint64_t pixels = (uint64_t)entry->width * entry->height * entry->pages;
    if (pixels > allowed->grey_pixels)
        return false;
    allowed->grey_pixels -= pixels;
    return true;
}

/* Adds a carried member to the list if it can be the reference of a new print. It must hold pixels
 * of its own, and leave room for one more entry in its chain. The tighter limit on grey chains is
 * not applied here, but only when references.c chooses. */
static ridgez_status add_if_usable(rdz_plan *plan, rdz_member *member, allowance *allowed,
                                   candidate_list *list)
{
    rdz_chain chain;
    ridgez_status status = rdz_member_chain(member, &chain);
    if (status)
        return rdz_only_fatal(status);
    const rdz_summary *own = rdz_chain_entry(&chain);
    bool has_own_pixels = rdz_holds_image(own->stored.type) && own->stored.type != RDZ_RECORD_COPY;
    bool is_of_new_kind = allowed->kinds & kind_bit(own->kind);
    if (!has_own_pixels || chain.depth >= RIDGEZ_MAX_DEPTH || !is_of_new_kind)
        return RIDGEZ_OK;
    rdz_plan_note *note = rdz_note_of(plan, member);
    if (!note->is_likely_reference && !take_as_latest(allowed, own))
        return RIDGEZ_OK;
    note->depth = chain.depth;
    candidate usable = {.member = member,
                        .root = chain.entries[chain.length - 1]->stored.entry.position,
                        .is_top = chain.depth <= TOP_DEPTH};
    bool added = ARRAY_APPEND(list->at, list->count, list->capacity, usable);
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status choose_candidates(rdz_plan *plan, const rdz_prints *prints,
                                       candidate_list *list)
{
    const rdz_members *all = &plan->writer->members.all;
    allowance allowed = allow_for(prints);
    ridgez_status status = rdz_note_likely_by_name(plan, prints);
    for (size_t i = all->count; i > 0 && !status; i--) {
        rdz_member *member = all->at[i - 1];
        const rdz_plan_note *note = rdz_note_of(plan, member);
        if (!rdz_is_present(member) || !rdz_is_carried(member) || note->is_below_orphan)
            continue;
        if (note->is_likely_reference) {
            status = add_if_usable(plan, member, &allowed, list);
        } else if (allowed.window && (allowed.bilevel_prints || allowed.grey_pixels)) {
            status = add_if_usable(plan, member, &allowed, list);
            allowed.window--;
        }
    }
    return status;
}

/* ---- Decoding them. */

typedef struct {
    ridgez_archive_writer *writer;
    rdz_members members;
    ridgez_level level; /* for which they are analysed */
} batch;

/* Old grey entries are analysed as mates only if some new grey print seeks them. */
static ridgez_level level_of_search(const rdz_prints *prints)
{
    for (size_t i = 0; i < prints->new_count; i++) {
        const rdz_member *print = prints->all.at[i];
        if (print->analysis->kind == RIDGEZ_KIND_GREY && print->analysis->seeks_mates)
            return print->level;
    }
    return RIDGEZ_LEVEL_DEFAULT;
}

/* An old entry that cannot be read is of no use here, and no reason to stop. */
static ridgez_status analyse_candidate(void *context, const rdz_visit *visit)
{
    const batch *old = context;
    if (visit->status)
        return rdz_only_fatal(visit->status);
    return rdz_member_analyse(old->writer, old->members.at[visit->index],
                              rdz_cursor_content(visit->cursor), old->level);
}

static ridgez_status add_analysed(rdz_prints *prints, const rdz_members *members)
{
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < members->count && !status; i++)
        if (rdz_is_present(members->at[i]) && members->at[i]->analysis)
            status = rdz_members_add(&prints->all, members->at[i]);
    return status;
}

typedef bool candidate_filter(const candidate_list *list, const candidate *one);

/* Decodes and analyses the wanted candidates, or all for a NULL filter, and adds them as prints. */
static ridgez_status add_candidates(rdz_plan *plan, const candidate_list *list,
                                    candidate_filter *is_wanted, rdz_prints *prints)
{
    batch old = {.writer = plan->writer, .level = level_of_search(prints)};
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < list->count && !status; i++)
        if (!is_wanted || is_wanted(list, &list->at[i]))
            status = rdz_members_add(&old.members, list->at[i].member);
    if (!status)
        status = rdz_visit_members(&plan->writer->task, "reading the archive", &old.members,
                                   analyse_candidate, &old);
    if (!status)
        status = add_analysed(prints, &old.members);
    rdz_members_free(&old.members);
    return status;
}

/* ---- Screening them, which makes a small `add` quick.
 *
 * The entries of one tree of references are all of one finger, so a few can speak for the tree. Its
 * *tops* are its candidates that lie no deeper than TOP_DEPTH, and those are decoded first. A
 * deeper candidate is then decoded in two cases: a new print aligns with a top of its tree or is
 * a near copy of one, or its tree has no top to judge by. */

static bool is_top(const candidate_list *list, const candidate *one)
{
    (void)list;
    return one->is_top;
}

static bool is_below_possible_mate(const candidate_list *list, const candidate *one)
{
    if (one->is_top)
        return false;
    bool has_top = false;
    for (size_t i = 0; i < list->count; i++) {
        const candidate *top = &list->at[i];
        bool same_archive = top->member->origin.archive == one->member->origin.archive;
        if (!top->is_top || !same_archive || top->root != one->root)
            continue;
        if (top->may_be_mate)
            return true;
        has_top = true;
    }
    return !has_top;
}

/* Both members must be loaded. */
static ridgez_status check_related(const rdz_member *print, const rdz_member *old, bool *related)
{
    rdz_shift shift;
    *related = rdz_may_be_near_copies(print, old, &shift);
    if (*related || !print->analysis->seeks_mates || !old->analysis->seeks_mates)
        return RIDGEZ_OK;
    ridgez_alignment alignment;
    ridgez_status status =
        rdz_align_quickly(print->analysis->loaded->print, old->analysis->loaded->print, &alignment);
    *related = alignment.aligned;
    return status;
}

/* If not all images are loaded, every top passes. Which images stay loaded then depends on the
 * threads, and the archive must not. */
static ridgez_status screen_top(const rdz_plan *plan, const rdz_prints *prints, candidate *top)
{
    top->may_be_mate = !top->member->analysis || !rdz_all_images_loaded(plan->writer);
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < prints->new_count && !top->may_be_mate && !status; i++)
        status = check_related(prints->all.at[i], top->member, &top->may_be_mate);
    return status;
}

static ridgez_status add_screened(rdz_plan *plan, candidate_list *list, rdz_prints *prints)
{
    ridgez_status status = add_candidates(plan, list, is_top, prints);
    for (size_t i = 0; i < list->count && !status; i++)
        if (list->at[i].is_top)
            status = screen_top(plan, prints, &list->at[i]);
    if (!status)
        status = add_candidates(plan, list, is_below_possible_mate, prints);
    return status;
}

ridgez_status rdz_list_prints(rdz_plan *plan, rdz_prints *prints)
{
    /* So far only new members have been analysed. */
    ridgez_status status = add_analysed(prints, &plan->writer->members.all);
    prints->new_count = prints->all.count;
    if (status || !prints->new_count)
        return status;
    candidate_list list = {0};
    status = choose_candidates(plan, prints, &list);
    if (!status && prints->new_count <= FEW_PRINTS)
        status = add_screened(plan, &list, prints);
    else if (!status)
        status = add_candidates(plan, &list, NULL, prints);
    free(list.at);
    return status;
}
