#include "cli/platform.h"

#include "cli/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char **platform_start(struct arena *arena, int *count, char **words)
{
    (void)arena;
    (void)count;
    return words;
}

// musl takes any name but C for UTF-8, and no name too, so the name is judged here.
static const char *users_locale(void)
{
    const char *name = text_is_set(getenv("LC_ALL"))     ? getenv("LC_ALL")
                       : text_is_set(getenv("LC_CTYPE")) ? getenv("LC_CTYPE")
                                                         : getenv("LANG");
    return name && (strcasestr(name, "utf-8") || strcasestr(name, "utf8")) ? name : "C";
}

void platform_use_locale(bool for_document)
{
    if (!for_document || !setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, users_locale());
}

bool platform_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

struct terminal platform_terminal(FILE *out)
{
    return (struct terminal){
        .out = out, .unicode = text_equal(nl_langinfo(CODESET), "UTF-8"), .home = getenv("HOME")};
}

FILE *platform_log_input(void)
{
    if (platform_is_terminal(stdin))
        fputs("cudawhy: paste the log, and end it with Ctrl-D\n", stderr);
    return stdin;
}

int platform_open_report(const char *name)
{
    return name ? open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
}

static bool are_one_file(const struct stat *one, const struct stat *other)
{
    return S_ISREG(one->st_mode) && one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

bool platform_same_file(const char *name, const char *other)
{
    struct stat status[2];
    return stat(name, status) == 0 && stat(other, status + 1) == 0 &&
           are_one_file(status, status + 1);
}

const char *platform_replaceable(struct arena *arena, const char *name)
{
    struct stat status;
    if (stat(name, &status) != 0)
        return name;
    bool is_stream = text_starts_with(name, "/dev/fd/") || text_matches_glob(name, "/proc/*/fd/*");
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat other;
        is_stream |= fstat(stream, &other) == 0 && are_one_file(&status, &other);
    }
    return S_ISREG(status.st_mode) && !is_stream ? realpath(name, arena_alloc(arena, PATH_MAX))
                                                 : NULL;
}

// A signal must not come while the temporary file has a name.
static sigset_t hold_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

static FILE *create(const char *path, mode_t mode)
{
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return file < 0 ? NULL : allocated_or_exit(fdopen(file, "w+b"));
}

FILE *platform_open_draft(const char *temporary, const char *path)
{
    // Past a limit on the size of files, the write must fail, so that the error can be told.
    signal(SIGXFSZ, SIG_IGN);
    if (access(path, W_OK) != 0 && errno == EACCES)
        return NULL;
    sigset_t signals = hold_signals();
    FILE *draft = create(temporary, 0600);
    if (draft)
        unlink(temporary);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    return draft;
}

// Where the group cannot be kept, another must not gain its rights. Some file systems keep no
// modes at all.
static void take_over_rights(int file, const struct stat *old)
{
    bool has_group =
        fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, (uid_t)-1, old->st_gid) == 0;
    fchmod(file, old->st_mode & (has_group ? 0777 : 0707));
}

bool platform_settle(FILE *draft, const char *temporary, const char *path)
{
    struct stat old;
    bool has_old = stat(path, &old) == 0;
    sigset_t signals = hold_signals();
    FILE *copy = create(temporary, has_old ? 0600 : 0666);
    if (copy && has_old)
        take_over_rights(fileno(copy), &old);
    bool is_whole =
        copy && draft_copy(draft, copy) && (fsync(fileno(copy)) == 0 || errno == EINVAL);
    int error = errno;
    bool is_closed = copy && fclose(copy) == 0;
    bool is_moved = is_whole && is_closed && rename(temporary, path) == 0;
    error = is_whole ? errno : error;
    if (copy && !is_moved)
        unlink(temporary);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    errno = error;
    return is_moved;
}
