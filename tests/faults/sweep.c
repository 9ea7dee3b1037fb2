/* Linked with ridgez, this runs its command once for each fault, and judges each outcome.
 * It does so before main, in a loop whose children go on to main. The working folder must hold
 * only what the command may change; it is left as a run without a fault leaves it. */
#include "tests/faults/fault.h"
#include "tests/faults/snapshot.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    fault_plan fault;
    int open_files;
    bool ended;
} report;

typedef struct {
    int status;
    report report;
    item output, messages;
    snapshot files;
} outcome;

static report *from_child;
static snapshot before;
static outcome clean, faulty;

static void end_child(void)
{
    *from_child = (report){.fault = fault, .ended = true};
    fault.kind = NO_FAULT;
    for (int fd = STDERR_FILENO + 1; fd < 32; fd++)
        from_child->open_files += fcntl(fd, F_GETFD) >= 0;
}

/* True in the child. The parent gets the outcome. */
static bool start_child(fault_plan plan, outcome *result)
{
    FILE *output = tmpfile(), *messages = tmpfile();
    *from_child = (report){0};
    pid_t child = output && messages ? fork() : -1;
    if (child == 0) {
        dup2(fileno(output), STDOUT_FILENO);
        dup2(fileno(messages), STDERR_FILENO);
        atexit(end_child);
        fault = plan;
        return true;
    }
    if (child < 0 || waitpid(child, &result->status, 0) < 0)
        err(1, "cannot run the command");
    result->report = *from_child;
    item_read(&result->output, fileno(output));
    item_read(&result->messages, fileno(messages));
    fclose(output);
    fclose(messages);
    snapshot_take(&result->files);
    snapshot_restore(&before, &result->files);
    return false;
}

static const char *judge_success(void)
{
    for (size_t i = 0; i < clean.files.count; i++)
        if (!items_equal(&clean.files.items[i],
                         snapshot_find(&faulty.files, clean.files.items[i].name)))
            return "exit 0 with a file that is missing or wrong";
    if (faulty.files.count != clean.files.count)
        return "exit 0 with a file too many";
    if (!items_equal(&faulty.output, &clean.output) ||
        !items_equal(&faulty.messages, &clean.messages))
        return "exit 0 with other output or messages";
    return NULL;
}

/* A run may get some of its work done, but each file or entry is the old one or the new one. */
static const char *judge_failure(fault_kind kind)
{
    const char *said = (const char *)faulty.messages.bytes;
    if (!strstr(said, kind == NO_MEMORY ? "memory" : strerror(EIO)) || strstr(said, "damaged"))
        return "the message names a wrong cause";
    for (size_t i = 0; i < faulty.files.count; i++) {
        const item *file = &faulty.files.items[i], *done = snapshot_find(&clean.files, file->name);
        if (!items_equal(file, snapshot_find(&before, file->name)) && !items_equal(file, done) &&
            !(done && file->kind == ITEM_ARCHIVE))
            return "a partial file is left";
    }
    for (size_t i = 0; i < before.count; i++)
        if (!snapshot_find(&faulty.files, before.items[i].name) &&
            snapshot_find(&clean.files, before.items[i].name))
            return "an old file or entry is lost";
    return NULL;
}

static const char *judge(fault_kind kind)
{
    int status = WIFEXITED(faulty.status) && faulty.report.ended ? WEXITSTATUS(faulty.status) : -1;
    if (status != 0 && (status != 1 || kind == SHORT_CALLS || !fault_struck(&faulty.report.fault)))
        return "a crash, or a wrong exit status";
    if (faulty.report.open_files != clean.report.open_files)
        return "a file is left open";
    return status ? judge_failure(kind) : judge_success();
}

static bool passes(fault_plan plan)
{
    static const char *const names[] = {[NO_MEMORY] = "allocation",
                                        [FAILED_CALL] = "call",
                                        [DEAD_DISK] = "all calls from",
                                        [SHORT_CALLS] = "short calls from"};
    const char *verdict = judge(plan.kind);
    if (verdict)
        fprintf(stderr, "%s %lu: %s\n%s", names[plan.kind], plan.spared + 1, verdict,
                faulty.messages.bytes);
    return !verdict;
}

__attribute__((constructor)) static void sweep(void)
{
    from_child =
        mmap(NULL, sizeof *from_child, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    snapshot_take(&before);
    if (start_child((fault_plan){0}, &clean))
        return;
    if (clean.status)
        errx(1, "it fails without a fault: %s", clean.messages.bytes);
    for (size_t i = 0; i < clean.files.count; i++)
        if (strstr(clean.files.items[i].name, " (lost)"))
            errx(1, "without a fault it leaves %s", clean.files.items[i].name);
    bool passed = true;
    for (fault_kind kind = NO_MEMORY; kind <= SHORT_CALLS; kind++) {
        fault_plan plan = {.kind = kind};
        unsigned long failures = 0;
        do {
            if (start_child(plan, &faulty))
                return;
            passed &= passes(plan);
            failures += faulty.status != 0;
            plan.spared++;
        } while (kind != SHORT_CALLS && fault_struck(&faulty.report.fault));
        if (kind != SHORT_CALLS && !failures)
            errx(1, "no fault had any effect");
        dprintf(STDOUT_FILENO, "%lu%s", plan.spared, kind == SHORT_CALLS ? " runs\n" : " + ");
    }
    snapshot_restore(&clean.files, &before);
    exit(!passed);
}
