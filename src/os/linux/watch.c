// The loader's own switches would be simpler, and are not safe. LD_DEBUG writes to stdout when it
// cannot open its file, and into whatever takes its descriptor; LD_AUDIT changes how thread-local
// storage is laid out; and both are lost on a child that gets a clean environment.
#include "os/linux/watch.h"

#include "base/map.h"
#include "base/path.h"
#include "base/regex.h"
#include "os/linux/process.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/ptrace.h>

// Loaders before glibc 2.26 call open(), which AArch64 does not have.
#ifndef SYS_open
#define SYS_open SYS_openat
#endif

enum { LOADER_CODE_BYTES = 256 << 10, SYSTEM_CALL_STOP = SIGTRAP | 0x80 };
// A new process is followed this far in any case, to see which program it is about to become.
enum { CALLS_BEFORE_EXEC = 5000 };

struct program {
    struct observation observation;
    uint64_t loader; // the address of its ld.so
    size_t stops;
    bool is_followed;  // in its system calls
    bool is_searching; // its last call was the loader's, so its last miss may not be final
};

struct thread {
    int id;
    bool leads;              // its id is its process's
    struct program *program; // NULL before the command's own exec(), or if unreadable
    const char *opening;     // the name that its loader is opening in the current system call
    size_t spare_stops;
    bool has_ended;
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
                     PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE) == 0 &&
           trace(PTRACE_INTERRUPT, pid, 0, 0) == 0;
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
    if (thread->leads) {
        thread->spare_stops = 2 * (size_t)CALLS_BEFORE_EXEC;
        VEC_PUSH(watch->arena, watch->leaders, thread);
    }
    return thread;
}

static void note_unwatched(struct watch *watch, int id, const char *program, const char *why)
{
    struct observation *observation = ARENA_NEW(watch->arena, struct observation);
    *observation = (struct observation){id, text_format(watch->arena, "%s", program), .gap = why};
    VEC_PUSH(watch->arena, watch->observations, observation);
}

static void start_program(struct watch *watch, struct thread *thread)
{
    struct program *program = ARENA_NEW(watch->arena, struct program);
    program->is_followed = process_read_start(watch->arena, thread->id, &program->observation);
    thread->program = program->is_followed ? program : NULL;
    thread->opening = NULL;
    thread->has_ended = false; // an exec() in another thread ends the leader, and takes its id
    if (!thread->program) {
        note_unwatched(watch, thread->id, text_format(watch->arena, "process %d", thread->id),
                       "this user may not read its program");
        return;
    }
    VEC_PUSH(watch->arena, watch->observations, &program->observation);
    process_read_maps(watch->arena, thread->id, &program->observation);
    struct arena scratch = {0};
    if (process_gains_rights(text_format(&scratch, "/proc/%d/exe", thread->id)))
        program->observation.gap = "it raises its privileges, and under watch it ran without them";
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

// Under a tracer a set-user-ID program would not get its rights, so it is let go.
static bool note_privileged_exec(struct watch *watch, int id, int folder, uint64_t address)
{
    char buffer[PATH_MAX];
    struct arena scratch = {0};
    const char *path = read_path(id, address, buffer);
    const char *base = process_read_link(
        &scratch, id, folder == AT_FDCWD ? "cwd" : text_format(&scratch, "fd/%d", folder));
    if (base && *path != '/')
        path = *path ? path_join(&scratch, base, path) : base;
    bool gains_rights = process_gains_rights(path);
    if (gains_rights)
        note_unwatched(watch, id, path,
                       "it raises its privileges, so neither it nor its children were watched");
    arena_deinit(&scratch);
    return gains_rights;
}

static void note_mapping(struct watch *watch, struct thread *thread, const __u64 *arguments)
{
    // glibc marks the first mapping of each library with MAP_DENYWRITE.
    if ((arguments[3] & MAP_ANONYMOUS) ||
        !((arguments[2] & PROT_EXEC) || (arguments[3] & MAP_DENYWRITE)))
        return;
    struct arena scratch = {0};
    const char *link = text_format(&scratch, "fd/%d", (int)arguments[4]);
    const char *path = process_read_link(&scratch, thread->id, link);
    if (text_starts_with(path, "/") && !text_starts_with(path, "/memfd:")) {
        struct mapped_file *file =
            process_add_file(watch->arena, &thread->program->observation, path);
        if (!file->stamp)
            file->stamp = process_stamp_file(
                watch->arena, text_format(&scratch, "/proc/%d/%s", thread->id, link));
    }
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
    thread->program->is_searching = has_failed;
}

// A search that is cut short has not failed.
static void forget_search(struct program *program)
{
    program->observation.missed.count -= program->is_searching;
    program->is_searching = false;
}

static void stop_following(struct program *program, const char *why)
{
    forget_search(program);
    program->is_followed = false;
    program->observation.gap = why;
}

static void note_loading(struct watch *watch, struct thread *thread,
                         const struct ptrace_syscall_info *call)
{
    struct program *program = thread->program;
    if (call->op == PTRACE_SYSCALL_INFO_EXIT && thread->opening)
        note_opening(watch, thread, call->exit.is_error);
    thread->opening = NULL;
    if (call->op != PTRACE_SYSCALL_INFO_ENTRY)
        return;
    bool is_loaders = call->instruction_pointer - program->loader < LOADER_CODE_BYTES;
    program->is_searching &= is_loaders;
    if (call->entry.nr == SYS_mmap)
        note_mapping(watch, thread, call->entry.args);
    bool is_openat = call->entry.nr == SYS_openat;
    if ((is_openat || call->entry.nr == SYS_open) && is_loaders) {
        char buffer[PATH_MAX];
        const char *name = path_name(read_path(thread->id, call->entry.args[is_openat], buffer));
        if (!text_starts_with(name, "ld.so.") && text_contains(name, ".so"))
            thread->opening = text_copy(watch->arena, name, strlen(name));
    }
}

static bool is_followed(const struct thread *thread)
{
    return thread->program && thread->program->is_followed;
}

// Returns whether the thread may stay watched.
static bool note_system_call(struct watch *watch, struct thread *thread)
{
    struct ptrace_syscall_info call = {0};
    bool is_unknown =
        trace(PTRACE_GET_SYSCALL_INFO, thread->id, sizeof(call), (unsigned long)&call) < 0 &&
        errno == EIO;
    if (!is_followed(thread))
        thread->spare_stops -= thread->spare_stops > 0;
    else if (is_unknown)
        stop_following(thread->program, "kernels before Linux 5.3 do not show its system calls, so "
                                        "only what it still had loaded at its end is seen");
    else if (++thread->program->stops >= 2 * (size_t)WATCHED_CALLS)
        stop_following(thread->program,
                       text_format(watch->arena,
                                   "after its first %d system calls, only what it still had "
                                   "loaded at its end is seen",
                                   WATCHED_CALLS));
    else
        note_loading(watch, thread, &call);
    const __u64 *arguments = call.entry.args;
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_execve)
        return !note_privileged_exec(watch, thread->id, AT_FDCWD, arguments[0]);
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_execveat)
        return !note_privileged_exec(watch, thread->id, (int)arguments[0], arguments[1]);
    return true;
}

static void note_exit(struct watch *watch, struct thread *thread, int status)
{
    struct observation *observation = &thread->program->observation;
    process_read_maps(watch->arena, thread->id, observation);
    if (observation->pid == thread->id) {
        observation->has_failed = status != 0;
        observation->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        observation->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        if (WIFSIGNALED(status))
            forget_search(thread->program);
    }
    thread->has_ended = true;
}

static int event_message(int id)
{
    unsigned long message = 0;
    trace(PTRACE_GETEVENTMSG, id, 0, (unsigned long)&message);
    return (int)message;
}

static void note_event(struct watch *watch, struct thread *thread, int event)
{
    if (event == PTRACE_EVENT_EXEC)
        start_program(watch, thread);
    if (event == PTRACE_EVENT_EXIT && thread->leads && thread->program)
        note_exit(watch, thread, event_message(thread->id));
    // By the child's own first stop, its parent may have ended or become another program.
    int child = event == PTRACE_EVENT_FORK ? event_message(thread->id) : 0;
    if (child && kill(child, 0) == 0)
        thread_of(watch, child);
}

static void serve_stop(struct watch *watch, struct thread *thread, int event, int signal)
{
    int id = thread->id;
    note_event(watch, thread, event);
    if (signal == SYSTEM_CALL_STOP && !note_system_call(watch, thread)) {
        trace(PTRACE_DETACH, id, 0, 0);
        thread->id = 0;
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        trace(PTRACE_LISTEN, id, 0, 0); // stopped by job control, until SIGCONT
    } else {
        trace(is_followed(thread) || thread->spare_stops ? PTRACE_SYSCALL : PTRACE_CONT, id, 0,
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

// The files are read only now, and a build or an installer may have changed them in the meantime.
static void mark_changed_files(struct observation *observation)
{
    struct arena scratch = {0};
    VEC_EACH (file, observation->files) {
        if (file->stamp && !text_equal(file->stamp, process_stamp_file(&scratch, file->path)))
            file->state = FILE_REPLACED;
    }
    arena_deinit(&scratch);
}

observation_list watch_until_end(struct arena *arena, int pid)
{
    struct watch watch = {.arena = arena};
    struct thread *command = thread_of(&watch, pid);
    for (siginfo_t news; command->id && await_news(&news);) {
        struct thread *thread = thread_of(&watch, news.si_pid);
        bool is_stop = news.si_code == CLD_TRAPPED || news.si_code == CLD_STOPPED;
        int event = news.si_status >> 8;
        if (!is_stop) {
            if (thread != command)
                waitpid(thread->id, NULL, __WALL);
            thread->id = 0;
        } else if (pid == 1 && thread == command && event == PTRACE_EVENT_EXIT) {
            note_event(&watch, thread, event);
            thread->id = 0; // the end of a container's first process ends all others
        } else {
            serve_stop(&watch, thread, event, news.si_status & 0xff);
        }
    }
    VEC_EACH (leader, watch.leaders) {
        struct program *program =
            (*leader)->id && !(*leader)->has_ended ? (*leader)->program : NULL;
        if (program) {
            process_read_maps(arena, (*leader)->id, &program->observation);
            stop_following(program, "it, or a copy that it forked, outlived the command");
        }
    }
    VEC_EACH (observation, watch.observations)
        mark_changed_files(*observation);
    return watch.observations;
}
