/* Part of step 3 of the plan: what the names of new prints tell of their mates and originals.
 *
 * Mates often have names like 101_1 and 101_2. So the old entries whose names sort next to a new
 * name are likely references.
 *
 * An altered print often lies in another folder than its original, under the same name or with a
 * suffix: real/12.bmp and altered/12_cut.png. So an old entry is also a likely reference if it is a
 * *namesake*: its stem is that of the new print, or all of that but its last word. A stem is a name
 * without its folders and its extension. Each old stem is sought among the sorted new ones. */
#include "codec/archive/plan/steps.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* So many names count on each side of a new one. A print that seeks no mates takes fewer, since
     * it seldom has an original among them, and decoding them would slow every `add`. */
    ADJACENT_FOR_MATES = 2,
    ADJACENT_FOR_ORIGINALS = 1,

    STEMS_PER_PRINT = 2
};

typedef struct {
    const char *start;
    size_t length;
} stem;

/* A stem that a new print's original may have. */
typedef struct {
    stem sought;
    const rdz_member *print;
    /* Of equal stems, only the one that bsearch finds has these. */
    size_t namesake_count;
    rdz_member *namesake;
} query;

static void note_adjacent_names(rdz_plan *plan, const rdz_member *print)
{
    const ridgez_archive *old = plan->writer->old;
    const ridgez_entry *files = old->table.entries;
    size_t reach = print->analysis->seeks_mates ? ADJACENT_FOR_MATES : ADJACENT_FOR_ORIGINALS;
    size_t place = rdz_entries_before(files, old->file_count, print->name);
    size_t first = place > reach ? place - reach : 0;
    for (size_t i = first; i < place + reach && i < old->file_count; i++) {
        const rdz_member *adjacent = rdz_member_find(&plan->writer->members, files[i].name);
        if (adjacent)
            rdz_note_of(plan, adjacent)->is_likely_reference = true;
    }
}

/* Cuts the text off at the last of these separators, if it has one after its start. */
static stem cut_at_last(stem text, const char *separators)
{
    for (size_t end = text.length; end > 1; end--)
        if (strchr(separators, text.start[end - 1]))
            return (stem){text.start, end - 1};
    return text;
}

static stem stem_of(const rdz_member *member)
{
    const char *slash = strrchr(member->name, '/');
    const char *base = slash ? slash + 1 : member->name;
    return cut_at_last((stem){base, strlen(base)}, ".");
}

static int by_stem(const void *first, const void *second)
{
    const stem *a = &((const query *)first)->sought;
    const stem *b = &((const query *)second)->sought;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->start, b->start, a->length);
}

static query *find_query(query *queries, size_t count, stem sought)
{
    return bsearch(&(query){.sought = sought}, queries, count, sizeof *queries, by_stem);
}

static void count_namesakes(const rdz_members *members, query *queries, size_t count)
{
    for (size_t i = 0; i < members->count; i++) {
        rdz_member *member = members->at[i];
        if (!rdz_is_present(member) || !rdz_is_carried(member))
            continue;
        query *found = find_query(queries, count, stem_of(member));
        if (found) {
            found->namesake_count++;
            found->namesake = member;
        }
    }
}

/* Collections reuse names, as for each person or each sensor. So a namesake is worth decoding only
 * if it is the only one, and has the print's width. */
static ridgez_status note_namesake(rdz_plan *plan, const rdz_member *print, const query *found)
{
    if (found->namesake_count != 1)
        return RIDGEZ_OK;
    rdz_chain chain;
    ridgez_status status = rdz_member_chain(found->namesake, &chain);
    if (!status && rdz_chain_pixels(&chain)->width == print->analysis->width)
        rdz_note_of(plan, found->namesake)->is_likely_reference = true;
    return rdz_only_fatal(status);
}

ridgez_status rdz_note_likely_by_name(rdz_plan *plan, const rdz_prints *prints)
{
    if (!plan->writer->old)
        return RIDGEZ_OK;
    query *queries = calloc(prints->new_count, STEMS_PER_PRINT * sizeof *queries);
    if (!queries)
        return RIDGEZ_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < prints->new_count; i++) {
        const rdz_member *print = prints->all.at[i];
        if (print->origin.archive)
            continue; /* it is an entry that is coded again, and its old chain tells its mates */
        note_adjacent_names(plan, print);
        stem whole = stem_of(print);
        queries[count++] = (query){.sought = whole, .print = print};
        queries[count++] = (query){.sought = cut_at_last(whole, "_-. "), .print = print};
    }
    qsort(queries, count, sizeof *queries, by_stem);
    count_namesakes(&plan->writer->members.all, queries, count);
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0; i < count && !status; i++)
        status =
            note_namesake(plan, queries[i].print, find_query(queries, count, queries[i].sought));
    free(queries);
    return status;
}
