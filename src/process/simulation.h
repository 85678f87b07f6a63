// One process while it is being simulated: the loader's state, and the facts gathered so far.
#pragma once

#include "loader/loader.h"
#include "model/process.h"
#include "process/owners.h"

// The libraries that an application's folder holds, by file name.
struct app_folder {
    const char *path;
    // This maps a file name to the text_list of its paths.
    struct map offers;
};

// A dlopen() that a framework makes only when it is first used, and so after every import.
struct later_open {
    struct object *caller;
    const char *name;
    enum load_time when;
};

struct simulation {
    const struct world *world;
    struct owners *owners;
    // This is NULL unless the target is an application's folder.
    const struct app_folder *app;
    // This is NULL unless the process is a real one.
    const struct observation *observation;
    // How many requests came before observed_load_rest().
    size_t foreseen_requests;
    // This is NULL unless the process is a Python.
    const struct python *python;
    struct loader loader;
    struct object *root;
    struct process process;
    VEC(struct later_open) later_opens;
    struct sought sought;
};

// `simulation` has its world, owners, app and observation set, and must stay in place from here on.
void simulation_start(struct simulation *simulation, const char *id, const char *path);
// Makes the loads that NVIDIA's libraries make at run time, and returns the process's facts.
struct process simulation_finish(struct simulation *simulation);

void simulation_doubt(struct simulation *simulation, const char *what, const char *reason);
// A doubt that keeps the process from being called `ok`.
void simulation_give_up(struct simulation *simulation, const char *what, const char *reason);
// The loader's phase counts the imports. NULL for phase 0, the interpreter's or program's own.
const struct build *simulation_build_of(const struct simulation *simulation, size_t phase);
// dlopen() after the imports, on behalf of the import that brought the caller.
struct object *simulation_open(struct simulation *simulation, struct object *caller,
                               const char *name, enum load_time when);
// A runtime linked into an object that is not NVIDIA's, or NULL. Reads only likely files.
const struct static_cudart *simulation_static_cudart(const struct simulation *simulation,
                                                     const struct object *object);
