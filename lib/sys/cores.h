/* How many threads are worth starting. */
#ifndef RDZ_CORES_H
#define RDZ_CORES_H

/* The cores that the CPU quota of a Linux container amounts to, rounded up; 0 if there is none.
 * `membership` is /proc/self/cgroup, and `root` is where the control groups are mounted. */
unsigned rdz_quota_cores(const char *membership, const char *root);

#endif
