/* Runs the independent jobs of one call on its threads: its pages, their bands, or its WSQ images.
 *
 * The caller's monitor cannot tell how many threads there are. It is called by one at a time, its
 * progress counts all the jobs together and never falls, and it hears of only one failure: that of
 * the job with the lowest index, which one thread would have met first. */
#ifndef RDZ_PAYLOAD_JOBS_H
#define RDZ_PAYLOAD_JOBS_H

#include <ridgez.h>

/* A job gets the call's options with a monitor of its own, and must use no other monitor. */
typedef ridgez_status rdz_coding_job(void *context, size_t index, const ridgez_options *options);

/* Runs the job for each index below `count`. A failure cancels the jobs after it. `stage` names the
 * progress, unless there is only one job, which reports for itself. */
ridgez_status rdz_run_coding_jobs(const ridgez_options *options, const char *stage, size_t count,
                                  rdz_coding_job *job, void *context);

#endif
