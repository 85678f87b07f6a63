// What a real process was seen to load, and what a real driver answered. Both are plain facts that
// a diagnosis is given; machine.h has the functions that gather them.
#pragma once

#include "model/environment.h"
#include "model/host.h"

enum file_state {
    FILE_AS_MAPPED,
    // It was written in place after the process started, perhaps before it was mapped.
    FILE_REWRITTEN,
    // It was replaced or deleted, so the path no longer leads to what is mapped.
    FILE_REPLACED,
};

struct mapped_file {
    const char *path;
    enum file_state state;
    // Without this it was unloaded again, as after a dlopen() that failed.
    bool is_kept;
    // This tells the file from a later one at its path. It is NULL if it was not taken.
    const char *stamp;
};

// One program, from its exec() on, with the copies that it forks.
struct observation {
    int pid;
    const char *program;
    text_list arguments;
    const char *working_folder;
    struct environment environment;
    // These are in the order of loading, as far as that is known.
    VEC(struct mapped_file) files;
    // The names that its loader looked for in vain.
    text_list missed;
    // It ended by a signal, or with a status other than 0.
    bool has_failed;
    // The signal that ended it, or 0.
    int signal;
    int status;
    // It was read as it is now, and nothing of its past is known.
    bool is_running;
    bool is_another_users;
    // Why a watched process may have loaded more than `files`, or NULL.
    const char *gap;
};

typedef VEC(struct observation *) observation_list;

enum probe_end { PROBE_ANSWERED, PROBE_NOT_LOADED, PROBE_CRASHED, PROBE_TIMED_OUT, PROBE_NOT_RUN };

struct probe {
    // The file of the driver that was asked.
    const char *driver;
    // The value of CUDA_VISIBLE_DEVICES with which it was asked.
    const char *visible;
    enum probe_end end;
    // What went wrong, for PROBE_NOT_LOADED and PROBE_NOT_RUN.
    const char *problem;
    struct version cuda;
    // What cuInit() returned.
    int status;
    // These are the GPUs that CUDA_VISIBLE_DEVICES shows.
    gpu_list gpus;
};

enum { PROBE_SECONDS = 15 };

bool probe_succeeded(const struct probe *probe);
// What the driver says of the GPUs replaces what the files said, unless it was shown fewer.
void host_add_probe(struct arena *arena, struct host *host, const struct probe *probe);
// NULL if the driver in that file was not asked for the GPUs that these variables show.
const struct probe *host_probe_of(const struct host *host, const char *driver,
                                  struct environment environment);
