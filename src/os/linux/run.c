// The command takes this process's place, so its id, parent, terminal, signals and exit status are
// what they would be without cudawhy. The watcher is a grandchild, which it never has to wait for.
#include "os/linux/watch.h"
#include "os/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void say(int line, int number)
{
    send(line, &number, sizeof(number), MSG_NOSIGNAL);
}

static int match_symptom(int line)
{
    int number = 0;
    return recv(line, &number, sizeof(number), MSG_WAITALL) == sizeof(number) ? number : ECHILD;
}

// A pipe or a lock that the command closes must not stay open here.
static void let_go_of_files(int line, int report)
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return;
    for (const struct dirent *entry; (entry = readdir(files));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (file > STDERR_FILENO && file != line && file != report && file != dirfd(files))
            close(file);
    }
    closedir(files);
}

static observation_list be_watcher(struct arena *arena, int line, int report, int command)
{
    if (fork() != 0)
        _exit(0);
    setsid(); // out of reach of Ctrl-C and of a signal to the command's group
    let_go_of_files(line, report);
    say(line, getpid());
    match_symptom(line);
    bool is_attached = watch_attach(command);
    say(line, is_attached ? 0 : errno);
    observation_list observations =
        is_attached ? watch_until_end(arena, command) : (observation_list){0};
    if (!observations.count)
        _exit(0);
    return observations;
}

const char *machine_run_watched(struct arena *arena, text_list command, int report,
                                observation_list *observations)
{
    int line[2];
    int self = getpid();
    int child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) == 0 ? fork() : -1;
    if (child < 0)
        return text_format(arena, "cannot start a process: %s", strerror(errno));
    close(line[!child]);
    if (!child) {
        *observations = be_watcher(arena, line[0], report, self);
        return NULL;
    }
    waitpid(child, NULL, 0);
    prctl(PR_SET_PTRACER,
          match_symptom(line[1])); // for Yama, which otherwise lets only ancestors trace
    say(line[1], 0);
    int refusal = match_symptom(line[1]);
    if (refusal)
        return text_format(arena,
                           "the command was not started, since ptrace is refused here (%s); start "
                           "it yourself, and use --pid",
                           refusal == EIO ? "it takes Linux 3.4" : strerror(refusal));
    char **words = arena_alloc(arena, (command.count + 1) * sizeof(*words));
    memcpy(words, command.items, command.count * sizeof(*words));
    execvp(words[0], words);
    return text_format(arena, "cannot start `%s`: %s", words[0], strerror(errno));
}
