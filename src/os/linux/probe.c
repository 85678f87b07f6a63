// Starts probe/ask_driver.c from memory, and reads its lines.
#include "base/regex.h"
#include "os/machine.h"
#include "os/spool.h"
#include "probe/ask_driver.h"
#include "probe_program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ANSWER_BYTES = 16 << 10 };

static bool write_program(int file)
{
    return file >= 0 && write(file, PROBE_PROGRAM, sizeof(PROBE_PROGRAM)) == sizeof(PROBE_PROGRAM);
}

// For kernels before 3.17, and those that run nothing from memory. The file loses its name at once.
static int open_temporary_program(struct arena *arena)
{
    char *name = text_format(arena, "%s/cudawhy-XXXXXX", spool_folder());
    int written = mkstemp(name);
    if (written < 0)
        return -1;
    int program = open(name, O_RDONLY | O_CLOEXEC);
    unlink(name);
    bool is_whole = fchmod(written, S_IRWXU) == 0 && write_program(written);
    return close(written) == 0 && is_whole ? program : -1;
}

static void become_probe(struct arena *arena, const char *driver, struct environment environment,
                         int out)
{
    text_list assignments = environment.assignments;
    char **variables = arena_alloc(arena, (assignments.count + 1) * sizeof(*variables));
    for (size_t i = 0; i < assignments.count; i++)
        variables[i] = (char *)assignments.items[i];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); // a crash must leave no file behind
    dup2(out, ANSWER_DESCRIPTOR);
    fcntl(ANSWER_DESCRIPTOR, F_SETFD, 0);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    char *words[] = {"cudawhy-probe", (char *)driver, NULL};
    int program = memfd_create(words[0], MFD_CLOEXEC);
    if (write_program(program))
        fexecve(program, words, variables);
    if ((program = open_temporary_program(arena)) >= 0)
        fexecve(program, words, variables);
    dprintf(ANSWER_DESCRIPTOR, "unstarted %s\n", strerror(errno));
    _exit(1);
}

static long milliseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// Returns false if time runs out.
static bool read_answer(int in, char *answer)
{
    long deadline = milliseconds() + PROBE_SECONDS * 1000;
    for (ssize_t size = 0, count = 1; count > 0 && !text_matches_glob(answer, "*\nstatus *\n");
         size += count) {
        long left = deadline - milliseconds();
        if (left <= 0 || poll(&(struct pollfd){in, .events = POLLIN}, 1, (int)left) <= 0)
            return false;
        count = read(in, answer + size, MAX_ANSWER_BYTES - size);
    }
    return true;
}

static void parse_answer(struct arena *arena, const char *answer, bool in_time, struct probe *probe)
{
    const char *status = regex_first(arena, "^status (\\d+)$", answer);
    probe->cuda = version_parse(regex_first(arena, "^cuda ([1-9].*)", answer));
    probe->status = version_parse(status).part[0];
    probe->problem = regex_first(arena, "^un(?:loadable|started) (.*)", answer);
    text_list gpus = regex_all(arena, "^gpu (\\d+\\.\\d+ .*)", answer);
    VEC_EACH (line, gpus)
        VEC_PUSH(arena, probe->gpus,
                 (struct gpu){strchr(*line, ' ') + 1, version_parse(**line == '0' ? NULL : *line),
                              .minor = -1});
    if (status)
        probe->end = PROBE_ANSWERED;
    else if (!text_starts_with(answer, "started"))
        probe->end = PROBE_NOT_RUN;
    else if (probe->problem)
        probe->end = PROBE_NOT_LOADED;
    else
        probe->end = in_time ? PROBE_CRASHED : PROBE_TIMED_OUT;
    if (probe->end == PROBE_NOT_RUN && !probe->problem)
        probe->problem = "it does not start with the target's variables";
}

struct probe machine_probe(struct arena *arena, const char *driver, struct environment environment)
{
    struct probe probe = {driver, environment_get(environment, "CUDA_VISIBLE_DEVICES"),
                          .end = PROBE_NOT_RUN};
    int line[2];
    int child = pipe2(line, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) {
        probe.problem = text_format(arena, "%s", strerror(errno));
        return probe;
    }
    if (!child)
        become_probe(arena, driver, environment, line[1]);
    close(line[1]);
    char *answer = arena_alloc(arena, MAX_ANSWER_BYTES + 1);
    bool in_time = read_answer(line[0], answer);
    close(line[0]);
    // A process that is stuck in the kernel module may never end, so it is not waited for.
    kill(child, SIGKILL);
    waitpid(child, NULL, WNOHANG);
    parse_answer(arena, answer, in_time, &probe);
    return probe;
}
