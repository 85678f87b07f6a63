#include "cli/platform.h"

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

const char *platform_replaceable(struct arena *arena, const char *name)
{
    // Past a limit on the size of files, the write must fail, so that the draft can be removed.
    signal(SIGXFSZ, SIG_IGN);
    struct stat status;
    if (stat(name, &status) != 0)
        return name;
    // /dev/stdout may lead to a file that the shell has open.
    return S_ISREG(status.st_mode) && !text_starts_with(name, "/dev/std")
               ? realpath(name, arena_alloc(arena, PATH_MAX))
               : NULL;
}

bool platform_sync(FILE *file)
{
    return fsync(fileno(file)) == 0 || errno == EINVAL;
}

bool platform_settle(const char *temporary, const char *name)
{
    if (name && rename(temporary, name) == 0)
        return true;
    int error = errno;
    unlink(temporary);
    errno = error;
    return false;
}
