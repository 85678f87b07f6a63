// Becomes EXECUTABLE as on RHEL 6: inside ROOT, and without the system calls of later kernels.
#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LAST_CALL_OF_2_6_32 = SYS_perf_event_open, FAILED = 98 };

// The other questions are about this machine's own programs, which the old root does not have.
static bool names_its_files(char **words)
{
    static const char *const signs[] = {"--root", "--snapshot", "--image", "explain", "diff"};
    for (; *words; words++) {
        for (size_t i = 0; i < sizeof(signs) / sizeof(*signs); i++) {
            if (strncmp(*words, signs[i], strlen(signs[i])) == 0)
                return true;
        }
    }
    return false;
}

static bool enter_root(void)
{
    char folder[PATH_MAX];
    bool has_folder = getcwd(folder, sizeof(folder));
    bool is_inside = chroot(ROOT) == 0 || (unshare(CLONE_NEWUSER) == 0 && chroot(ROOT) == 0);
    return is_inside && (!has_folder || chdir(folder) == 0);
}

static bool forget_newer_calls(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_CALL_OF_2_6_32, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof(steps) / sizeof(*steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0 &&
           syscall(SYS_getrandom, NULL, 0, 0) < 0 && errno == ENOSYS;
}

int main(int count, char **words)
{
    bool stays_outside = !ALWAYS_INSIDE && count && !names_its_files(words + 1);
    if ((stays_outside || enter_root()) && forget_newer_calls())
        execv(EXECUTABLE, words);
    perror("old_machine");
    return FAILED;
}
