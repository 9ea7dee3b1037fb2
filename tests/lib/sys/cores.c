#include "lib/sys/threads.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

/* The shell commands lay out control groups in an empty folder, with the membership in `self`. */
static unsigned cores_after(const char *commands)
{
    char root[] = "/tmp/ridgez-cores-XXXXXX", line[1024];
    cr_assert(mkdtemp(root));
    snprintf(line, sizeof line, "cd %s && mkdir -p a/b cpu/a && %s", root, commands);
    cr_assert_eq(system(line), 0); // NOLINT(cert-env33-c)
    snprintf(line, sizeof line, "%s/self", root);
    unsigned cores = rdz_quota_cores(line, root);
    snprintf(line, sizeof line, "rm -r %s", root);
    cr_assert_eq(system(line), 0); // NOLINT(cert-env33-c)
    return cores;
}

Test(cores, a_quota_is_rounded_up)
{
    cr_expect_eq(cores_after("echo 0::/ >self; echo 150000 100000 >cpu.max"), 2);
    cr_expect_eq(cores_after("echo 0::/ >self; echo 100 100000 >cpu.max"), 1);
    cr_expect_eq(cores_after("echo 0::/ >self; echo max 100000 >cpu.max"), 0);
    cr_expect_eq(cores_after("true"), 0);
}

Test(cores, the_tightest_enclosing_group_holds)
{
    cr_expect_eq(cores_after("echo 0::/a/b >self; echo 3 1 >a/cpu.max; echo 8 1 >a/b/cpu.max"), 3);
    cr_expect_eq(cores_after("echo 0::/not/mounted >self; echo 5 1 >cpu.max"), 5);
}

Test(cores, version_1_has_its_own_files)
{
    cr_expect_eq(cores_after("printf '5:cpuset:/\\n4:cpu,cpuacct:/a\\n' >self; cd cpu; "
                             "echo -1 >cpu.cfs_quota_us; echo 400 >a/cpu.cfs_quota_us; "
                             "echo 100 | tee cpu.cfs_period_us >a/cpu.cfs_period_us"),
                 4);
}
