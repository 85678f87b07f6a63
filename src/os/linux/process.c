#include "os/linux/process.h"

#include "base/path.h"
#include "base/regex.h"
#include "os/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

static const char DELETED[] = " (deleted)";

char *process_read_file(struct arena *arena, int pid, const char *name, size_t *size)
{
    int descriptor = open(text_format(arena, "/proc/%d/%s", pid, name), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    size_t capacity = 4096;
    char *bytes = arena_alloc(arena, capacity + 1);
    *size = 0;
    for (ssize_t count; (count = read(descriptor, bytes + *size, capacity - *size)) > 0;) {
        *size += count;
        if (*size == capacity)
            bytes = memcpy(arena_alloc(arena, (capacity *= 2) + 1), bytes, *size);
    }
    close(descriptor);
    return bytes;
}

const char *process_read_link(struct arena *arena, int pid, const char *name)
{
    char target[PATH_MAX];
    ssize_t length = readlink(text_format(arena, "/proc/%d/%s", pid, name), target, sizeof(target));
    return length > 0 ? text_copy(arena, target, length) : NULL;
}

static bool read_strings(struct arena *arena, int pid, const char *name, text_list *strings)
{
    size_t size = 0;
    const char *bytes = process_read_file(arena, pid, name, &size);
    for (size_t at = 0; bytes && at < size; at += strlen(bytes + at) + 1)
        VEC_PUSH(arena, *strings, bytes + at);
    return bytes;
}

static const char *without_mark(struct arena *arena, const char *path)
{
    return text_copy(arena, path,
                     strlen(path) - (text_ends_with(path, DELETED) ? strlen(DELETED) : 0));
}

bool process_read_start(struct arena *arena, int pid, struct observation *observation)
{
    const char *folder = process_read_link(arena, pid, "cwd");
    const char *program = process_read_link(arena, pid, "exe");
    *observation = (struct observation){.pid = pid, .working_folder = folder ? folder : "/"};
    if (!program)
        return false;
    observation->program = without_mark(arena, program);
    return read_strings(arena, pid, "cmdline", &observation->arguments) &&
           read_strings(arena, pid, "environ", &observation->environment.assignments);
}

const char *process_stamp_file(struct arena *arena, const char *path)
{
    struct stat status;
    return stat(path, &status) != 0
               ? NULL
               : text_format(arena, "%ju %jd %jd.%ld", (uintmax_t)status.st_ino,
                             (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec);
}

bool process_gains_rights(const char *program)
{
    struct stat status;
    return geteuid() != 0 && stat(program, &status) == 0 && S_ISREG(status.st_mode) &&
           (((status.st_mode & S_ISUID) && status.st_uid != geteuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getegid()) ||
            getxattr(program, "security.capability", NULL, 0) > 0);
}

struct mapped_file *process_add_file(struct arena *arena, struct observation *observation,
                                     const char *path)
{
    bool is_deleted = text_ends_with(path, DELETED);
    size_t length = strlen(path) - (is_deleted ? strlen(DELETED) : 0);
    struct mapped_file *file = NULL;
    VEC_EACH (known, observation->files) {
        if (strncmp(known->path, path, length) == 0 && !known->path[length])
            file = known;
    }
    if (!file) {
        VEC_PUSH(arena, observation->files,
                 (struct mapped_file){.path = without_mark(arena, path)});
        file = &observation->files.items[observation->files.count - 1];
    }
    file->state = is_deleted ? FILE_REPLACED : file->state;
    return file;
}

// The kernel writes a newline in a path as \012, and escapes nothing else.
static const char *unescape(struct arena *arena, const char *path)
{
    for (const char *at; (at = strstr(path, "\\012"));)
        path = text_format(arena, "%.*s\n%s", (int)(at - path), path, at + strlen("\\012"));
    return path;
}

void process_parse_maps(struct arena *arena, int pid, const char *maps,
                        struct observation *observation)
{
    struct arena scratch = {0};
    // A library without code is known by its name and its data segment. A file that is only being
    // read, as by a linker, has neither code nor such a segment.
    text_list paths =
        regex_all(&scratch,
                  "^\\S+ (?:..x.|(?:.w.p|...p(?! 0+ ))(?=.*\\.so\\b)) \\S+ \\S+ \\S+ +"
                  "(/(?!memfd:|dev/(?!shm/)|SYSV).*)",
                  maps);
    // Addresses are handed out from the top down.
    for (size_t i = paths.count; i--;) {
        struct mapped_file *file =
            process_add_file(arena, observation, unescape(&scratch, paths.items[i]));
        file->is_kept = true;
        if (!file->stamp)
            file->stamp = process_stamp_file(
                arena, text_format(&scratch, "/proc/%d/root%s", pid, file->path));
    }
    arena_deinit(&scratch);
}

void process_read_maps(struct arena *arena, int pid, struct observation *observation)
{
    struct arena scratch = {0};
    size_t size = 0;
    process_parse_maps(arena, pid, process_read_file(&scratch, pid, "maps", &size), observation);
    arena_deinit(&scratch);
}

// Field 22 of `stat` counts clock ticks since the boot; field 2 may hold anything.
static time_t start_time(struct arena *arena, int pid)
{
    size_t size = 0;
    const char *ticks = regex_first(arena, "(?s).*\\)(?: \\S+){19} (\\d+)",
                                    process_read_file(arena, pid, "stat", &size));
    struct timespec up = {0};
    if (clock_gettime(CLOCK_BOOTTIME, &up) != 0) // before Linux 2.6.39
        clock_gettime(CLOCK_MONOTONIC, &up);
    return time(NULL) - (ticks ? up.tv_sec - strtol(ticks, NULL, 10) / sysconf(_SC_CLK_TCK) : 0);
}

static bool shares_root(const char *root)
{
    struct stat ours;
    struct stat theirs;
    return stat("/", &ours) == 0 && stat(root, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
           ours.st_ino == theirs.st_ino;
}

// Under chroot the kernel shows a process's paths from outside.
static const char *inside(const char *root, const char *path)
{
    if (!root || !root[1] || !(text_equal(path, root) || path_is_under(path, root)))
        return path;
    return path[strlen(root)] ? path + strlen(root) : "/";
}

const char *machine_observe(struct arena *arena, int pid, struct observation *observation,
                            const char **root)
{
    enum { CLOCK_SLACK_SECONDS = 1 };
    struct stat owner;
    if (stat("/proc/self", &owner) != 0 && stat("/proc/1", &owner) != 0)
        return "/proc is not mounted, and only it shows a running process";
    if (!process_read_start(arena, pid, observation))
        return text_format(arena, "process %d %s", pid,
                           errno == ENOENT || errno == ESRCH
                               ? "does not exist, has ended or is part of the kernel"
                               : "cannot be read by this user");
    observation->is_running = true;
    observation->is_another_users =
        stat(text_format(arena, "/proc/%d", pid), &owner) != 0 || owner.st_uid != geteuid();
    process_read_maps(arena, pid, observation);
    const char *folder = text_format(arena, "/proc/%d/root", pid);
    const char *outside = process_read_link(arena, pid, "root");
    const char *mounts = process_read_link(arena, getpid(), "ns/mnt"); // none before Linux 3.8
    bool shares_mounts = !mounts || text_equal(mounts, process_read_link(arena, pid, "ns/mnt"));
    *root = shares_mounts && shares_root(folder) ? NULL : folder;
    observation->program = inside(outside, observation->program);
    observation->working_folder = inside(outside, observation->working_folder);
    time_t started = start_time(arena, pid);
    VEC_EACH (file, observation->files) {
        struct stat status;
        file->path = inside(outside, file->path);
        if (file->state == FILE_AS_MAPPED &&
            stat(text_format(arena, "%s%s", folder, file->path), &status) == 0 &&
            status.st_mtime > started + CLOCK_SLACK_SECONDS)
            file->state = FILE_REWRITTEN;
    }
    return NULL;
}
