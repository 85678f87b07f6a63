// The operating system that cudawhy runs on. Nothing else in the library makes a system call.
#pragma once

#include "base/system.h"
#include "model/observation.h"
#include "os/storage.h"

enum system machine_system(void);

// The files under `root`, or for NULL those of the machine itself; on Windows its drives are then
// the folders "/C:" and so on. NULL, with errno set, if it is not a folder that can be opened.
struct storage *machine_open_storage(struct arena *arena, const char *root);
void machine_close_storage(struct storage *storage);

// NULL if it has been deleted.
const char *machine_working_folder(struct arena *arena);
// As NAME=VALUE.
text_list machine_environment(struct arena *arena);
void machine_set_variable(struct arena *arena, const char *name, const char *value);
// The home folder of this user, for a process without HOME.
const char *machine_home_folder(struct arena *arena);
// Each may be NULL.
const char *machine_user_name(struct arena *arena);
const char *machine_name(struct arena *arena);

struct device {
    // The PCI device id, in four lowercase hex digits.
    const char *id;
    // This may be NULL.
    const char *name;
};

typedef VEC(struct device) device_list;

// NVIDIA's display devices, from Windows' device list. Returns whether the system has one to read.
bool machine_list_gpus(struct arena *arena, device_list *gpus);

// Reads a running process, with paths as it sees them. Stores its root folder, or NULL if that is
// this process's too. Returns NULL, or one line that says why it cannot be read.
const char *machine_observe(struct arena *arena, int pid, struct observation *observation,
                            const char **root);

// Fills a closed stdin, stdout or stderr, so that no file takes its number. It still cannot be
// written, and is closed again in a program that this one starts.
void machine_hold_streams(void);

// This process becomes the command, and the call returns in another that has watched it end. Until
// that one exits, the command's parent is not told. If the command cannot be started or watched,
// the call returns in this process, with one line that says why. Of the open files, the watcher
// keeps only stderr and `report`.
const char *machine_run_watched(struct arena *arena, text_list command, int report,
                                observation_list *observations);

// Asks the driver in the file `driver`, from a child process that has these variables.
struct probe machine_probe(struct arena *arena, const char *driver, struct environment environment);
