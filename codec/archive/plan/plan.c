/* Running the steps of the plan in order. plan.h explains them. */
#include "codec/archive/plan/plan.h"

#include "codec/archive/plan/steps.h"
#include "codec/archive/write/code.h"
#include "codec/archive/write/repair/repair.h"

#include <stdlib.h>
#include <string.h>

/* Gives a note to each member that has none yet. */
static ridgez_status add_notes(rdz_plan *plan)
{
    size_t count = plan->writer->members.all.count;
    if (count == plan->note_count)
        return RIDGEZ_OK;
    rdz_plan_note *notes = realloc(plan->notes, count * sizeof *notes);
    if (!notes)
        return RIDGEZ_ERROR_MEMORY;
    memset(notes + plan->note_count, 0, (count - plan->note_count) * sizeof *notes);
    plan->notes = notes;
    plan->note_count = count;
    return RIDGEZ_OK;
}

/* Carrying may find damage that nobody knew of. Other members may count on such an entry by now, so
 * even a repair cannot drop it: it is rescued, or the commit fails. */
static ridgez_status carry_and_rescue(rdz_plan *plan)
{
    ridgez_status status = rdz_plan_carried(plan);
    if (status)
        return status;
    bool any_lost;
    status = rdz_rescue_lost_entries(plan->writer, &any_lost);
    if (status)
        return status;
    if (any_lost)
        return RIDGEZ_ERROR_INCOMPLETE;
    return add_notes(plan); /* a rescue is free to add members */
}

static ridgez_status code_by_references(rdz_plan *plan)
{
    rdz_prints prints = {0};
    ridgez_status status = rdz_list_prints(plan, &prints);
    if (!status && prints.new_count)
        status = rdz_for_each_group(plan, &prints, rdz_code_group);
    rdz_members_free(&prints.all);
    return status;
}

/* Some prints are still provisional: those that the aligner refused, or that no group took in. */
static ridgez_status code_remaining(void *context, size_t index)
{
    ridgez_archive_writer *writer = context;
    rdz_member *member = writer->members.all.at[index];
    return rdz_is_present(member) ? rdz_code_alone(writer, member) : RIDGEZ_OK;
}

ridgez_status rdz_plan_and_code(ridgez_archive_writer *writer)
{
    bool is_dry_run = writer->task.options.dry_run;
    bool wants_references = !writer->task.options.no_references && !is_dry_run;
    rdz_plan plan = {.writer = writer};
    ridgez_status status = add_notes(&plan);
    if (!status)
        status = carry_and_rescue(&plan);
    if (!status && wants_references)
        status = rdz_plan_copies(&plan);
    if (!status && wants_references)
        status = code_by_references(&plan);
    free(plan.notes);
    if (status || is_dry_run)
        return status;
    return rdz_task_run(&writer->task, "coding", writer->members.all.count, code_remaining, writer);
}
