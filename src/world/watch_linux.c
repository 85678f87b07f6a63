// The loader's own switches would be simpler, and are not safe. LD_DEBUG writes to stdout when it
// cannot open its file, and into whatever takes its descriptor; LD_AUDIT changes how thread-local
// storage is laid out; and both are lost on a child that gets a clean environment.
#include "world/watch_linux.h"

#include "base/path.h"
#include "base/regex.h"
#include "world/process_linux.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/ptrace.h>

enum { LOADER_CODE_BYTES = 256 << 10, SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

struct program {
    struct observation observation;
    uint64_t loader; // the address of its ld.so
    size_t stops;
};

struct thread {
    int id;
    bool leads;              // its id is its process's
    struct program *program; // NULL before the command's own exec()
    const char *opening;     // the name that its loader is opening in the current system call
};

struct watch {
    struct arena *arena;
    struct map threads; // by id
    VEC(struct thread *) leaders;
    observation_list observations;
};

static long trace(int request, int thread, unsigned long address, unsigned long data)
{
    return syscall(SYS_ptrace, request, thread, address, data);
}

bool watch_attach(int pid)
{
    return trace(PTRACE_SEIZE, pid, 0,
                 PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT |
                     PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE) == 0;
}

static struct thread *known_thread(struct watch *watch, int id)
{
    struct thread *thread = map_get(&watch->threads, version_make(id, -1, -1).text);
    return thread && thread->id ? thread : NULL;
}

static struct thread *thread_of(struct watch *watch, int id)
{
    struct thread *thread = known_thread(watch, id);
    if (thread)
        return thread;
    struct arena scratch = {0};
    size_t size = 0;
    const char *status = process_read_file(&scratch, id, "status", &size);
    int group = version_parse(regex_first(&scratch, "^Tgid:\\s*(\\d+)", status)).part[0];
    int parent = version_parse(regex_first(&scratch, "^PPid:\\s*(\\d+)", status)).part[0];
    arena_deinit(&scratch);
    const struct thread *maker = known_thread(watch, group == id ? parent : group);
    thread = ARENA_NEW(watch->arena, struct thread);
    *thread = (struct thread){id, group == id, .program = maker ? maker->program : NULL};
    map_put(watch->arena, &watch->threads, text_format(watch->arena, "%d", id), thread);
    if (thread->leads)
        VEC_PUSH(watch->arena, watch->leaders, thread);
    return thread;
}

static void start_program(struct watch *watch, struct thread *thread)
{
    struct program *program = ARENA_NEW(watch->arena, struct program);
    bool is_readable = process_read_start(watch->arena, thread->id, &program->observation);
    thread->program = is_readable ? program : NULL;
    thread->opening = NULL;
    if (!is_readable)
        return;
    VEC_PUSH(watch->arena, watch->observations, &program->observation);
    process_read_maps(watch->arena, thread->id, &program->observation);
    struct arena scratch = {0};
    size_t size = 0;
    const Elf64_auxv_t *entries = (void *)process_read_file(&scratch, thread->id, "auxv", &size);
    for (size_t i = 0; entries && i < size / sizeof(*entries); i++)
        program->loader = entries[i].a_type == AT_BASE ? entries[i].a_un.a_val : program->loader;
    arena_deinit(&scratch);
}

// Word by word, since a longer read may run into a page that is not mapped.
static const char *read_path(int thread, uint64_t address, char path[PATH_MAX])
{
    size_t start = address % sizeof(long);
    for (size_t at = 0; at < PATH_MAX; at += sizeof(long)) {
        if (trace(PTRACE_PEEKDATA, thread, address - start + at, (unsigned long)(path + at)) != 0)
            break;
        if (memchr(path + start, '\0', at + sizeof(long) - start))
            return path + start;
    }
    return "";
}

// Under a tracer a set-user-ID program would not get its rights.
static bool raises_privileges(int thread, uint64_t address)
{
    char buffer[PATH_MAX];
    struct stat status;
    return geteuid() != 0 && stat(read_path(thread, address, buffer), &status) == 0 &&
           (status.st_mode & (S_ISUID | S_ISGID));
}

static void note_mapping(struct watch *watch, struct thread *thread, const __u64 *arguments)
{
    // glibc marks the first mapping of each library with MAP_DENYWRITE.
    if ((arguments[3] & MAP_ANONYMOUS) ||
        !((arguments[2] & PROT_EXEC) || (arguments[3] & MAP_DENYWRITE)))
        return;
    struct arena scratch = {0};
    const char *path =
        process_read_link(&scratch, thread->id, text_format(&scratch, "fd/%d", (int)arguments[4]));
    if (text_starts_with(path, "/") && !text_starts_with(path, "/memfd:"))
        process_add_file(watch->arena, &thread->program->observation, path);
    arena_deinit(&scratch);
}

static void note_opening(struct watch *watch, struct thread *thread, bool has_failed)
{
    text_list *missed = &thread->program->observation.missed;
    size_t kept = 0;
    VEC_EACH (name, *missed) {
        if (!text_equal(*name, thread->opening))
            missed->items[kept++] = *name;
    }
    missed->count = kept;
    if (has_failed)
        VEC_PUSH(watch->arena, *missed, thread->opening);
}

// Returns whether the thread may stay watched.
static bool note_system_call(struct watch *watch, struct thread *thread)
{
    struct program *program = thread->program;
    struct ptrace_syscall_info call = {0};
    bool is_told =
        trace(PTRACE_GET_SYSCALL_INFO, thread->id, sizeof(call), (unsigned long)&call) > 0;
    // Kernels before 5.3 do not know the request.
    if ((!is_told && errno == EIO) || ++program->stops >= 2 * WATCHED_CALLS)
        program->observation.has_gaps = true;
    if (call.op == PTRACE_SYSCALL_INFO_EXIT && thread->opening)
        note_opening(watch, thread, call.exit.is_error);
    thread->opening = NULL;
    if (call.op != PTRACE_SYSCALL_INFO_ENTRY)
        return true;
    if (call.entry.nr == SYS_mmap)
        note_mapping(watch, thread, call.entry.args);
    if (call.entry.nr == SYS_openat &&
        call.instruction_pointer - program->loader < LOADER_CODE_BYTES) {
        char buffer[PATH_MAX];
        const char *name = path_name(read_path(thread->id, call.entry.args[1], buffer));
        if (!text_starts_with(name, "ld.so.") && text_contains(name, ".so"))
            thread->opening = text_copy(watch->arena, name, strlen(name));
    }
    return call.entry.nr != SYS_execve || !raises_privileges(thread->id, call.entry.args[0]);
}

static void note_exit(struct watch *watch, struct thread *thread)
{
    unsigned long status = 0;
    struct observation *observation = &thread->program->observation;
    process_read_maps(watch->arena, thread->id, observation);
    if (observation->pid == thread->id &&
        trace(PTRACE_GETEVENTMSG, thread->id, 0, (unsigned long)&status) == 0)
        observation->has_failed = status != 0;
}

static void serve_stop(struct watch *watch, struct thread *thread, int event, int signal)
{
    int id = thread->id;
    if (event == PTRACE_EVENT_EXEC)
        start_program(watch, thread);
    if (event == PTRACE_EVENT_EXIT && thread->leads && thread->program)
        note_exit(watch, thread);
    bool follows_calls = thread->program && !thread->program->observation.has_gaps;
    if (signal == SYSTEM_CALL_STOP && follows_calls && !note_system_call(watch, thread)) {
        trace(PTRACE_DETACH, id, 0, 0);
        thread->id = 0;
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        trace(PTRACE_LISTEN, id, 0, 0); // stopped by job control, until SIGCONT
    } else {
        trace(follows_calls ? PTRACE_SYSCALL : PTRACE_CONT, id, 0,
              event || signal == SYSTEM_CALL_STOP ? 0 : signal);
    }
}

// Waking a sleeping processor takes far longer than most gaps between two stops.
static bool await_news(siginfo_t *news)
{
    enum { POLLS = 200 };
    for (int poll = 0;; poll++) {
        news->si_pid = 0;
        if (waitid(P_ALL, 0, news, WEXITED | WNOWAIT | __WALL | (poll < POLLS ? WNOHANG : 0)) != 0)
            return false;
        if (news->si_pid)
            return true;
        sched_yield();
    }
}

observation_list watch_until_end(struct arena *arena, int pid)
{
    struct watch watch = {.arena = arena};
    for (siginfo_t news; await_news(&news);) {
        struct thread *thread = thread_of(&watch, news.si_pid);
        bool is_stop = news.si_code == CLD_TRAPPED || news.si_code == CLD_STOPPED;
        int event = news.si_status >> 8;
        if (!is_stop && thread->id == pid)
            break;
        if (!is_stop) {
            waitpid(thread->id, NULL, __WALL);
            thread->id = 0;
        } else if (pid == 1 && thread->id == pid && event == PTRACE_EVENT_EXIT && thread->program) {
            note_exit(&watch, thread); // the end of a container's first process ends all others
            break;
        } else {
            serve_stop(&watch, thread, event, news.si_status & 0xff);
        }
    }
    VEC_EACH (leader, watch.leaders) {
        if ((*leader)->id && (*leader)->program)
            process_read_maps(arena, (*leader)->id, &(*leader)->program->observation);
    }
    return watch.observations;
}
