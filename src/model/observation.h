// What a real process was seen to load, and what a real driver answered. Both are plain facts that
// a diagnosis is given; machine.h has the functions that gather them.
#pragma once

#include "model/environment.h"
#include "model/host.h"

enum file_state {
    FILE_AS_MAPPED,
    FILE_REWRITTEN, // in place, after the process started; that may have been before it was mapped
    FILE_REPLACED,  // or deleted: the path no longer leads to what is mapped
};

struct mapped_file {
    const char *path;
    enum file_state state;
    bool is_kept;      // otherwise it was unloaded again, as after a dlopen() that failed
    const char *stamp; // tells this file from a later one at its path; NULL if it was not taken
};

// One program, from its exec() on, with the copies that it forks.
struct observation {
    int pid;
    const char *program;
    text_list arguments;
    const char *working_folder;
    struct environment environment;
    VEC(struct mapped_file) files; // in the order of loading, as far as that is known
    text_list missed;              // the names that its loader looked for in vain
    bool has_failed;               // it ended by a signal, or with a status other than 0
    int signal;                    // that ended it; else 0
    int status;
    bool is_running; // it was read as it is now, and nothing of its past is known
    bool is_another_users;
    const char *gap; // why a watched process may have loaded more than `files`, or NULL
};

typedef VEC(struct observation *) observation_list;

enum probe_end { PROBE_ANSWERED, PROBE_NOT_LOADED, PROBE_CRASHED, PROBE_TIMED_OUT, PROBE_NOT_RUN };

struct probe {
    const char *driver;  // the file that was asked
    const char *visible; // its CUDA_VISIBLE_DEVICES
    enum probe_end end;
    const char *problem; // for PROBE_NOT_LOADED and PROBE_NOT_RUN
    struct version cuda;
    int status;    // of cuInit()
    gpu_list gpus; // those that CUDA_VISIBLE_DEVICES shows
};

enum { PROBE_SECONDS = 15 };

bool probe_succeeded(const struct probe *probe);
// What the driver says of the GPUs replaces what the files said, unless it was shown fewer.
void host_add_probe(struct arena *arena, struct host *host, const struct probe *probe);
// NULL if the driver in that file was not asked for the GPUs that these variables show.
const struct probe *host_probe_of(const struct host *host, const char *driver,
                                  struct environment environment);
