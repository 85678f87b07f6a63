// Everything that a diagnosis may look at. It is a plain value: copy it, change the environment or
// the host, and the copy is a what-if over the same files.
#pragma once

#include "base/shell.h"
#include "model/observation.h"
#include "model/wheel.h"
#include "world/binary.h"

// Stands for a working folder that has been deleted. As in that one, nothing is found in it.
#define LOST_WORKING_FOLDER "/(deleted working folder)"

struct world {
    struct arena *arena;
    struct tree *tree;
    enum system system;         // whose files the tree holds
    struct storage *opened;     // for world_close()
    const char *windows_folder; // "/C:/Windows"; NULL on another system
    struct environment environment;
    const char *working_folder;
    const char *home_folder;   // for a process without HOME; may be NULL
    bool is_live;              // this machine, rather than a folder that holds another system
    const char *shell;         // that the user has named; may be NULL
    bool is_recorded;          // by a snapshot
    bool strays;               // and is asked about another target or environment than that was
    const char *caveat;        // why a snapshot's answers are not the machine's; may be NULL
    const char *launcher;      // what an image starts before the target; may be NULL
    const struct wheel *wheel; // may be NULL
    struct host host;
    const ldcache *assumed_cache; // in place of ld.so.cache; may be NULL
};

// `root` is NULL for this machine. Returns false, with errno set, if it cannot be opened.
// Where a root does not show which system it holds, the target, which may be NULL, decides.
bool world_open(struct arena *arena, const char *root, const char *target, struct world *world);
void world_close(struct world *world);
// As world_open(), on a storage that is open already and stays the caller's.
void world_read(struct arena *arena, struct storage *storage, const char *root, const char *target,
                struct world *world);

const char *world_variable(const struct world *world, const char *name);
const char *world_home(const struct world *world);
// The one that commands are written for.
enum shell world_shell(const struct world *world);
// The entries of the ld.so.cache at `path`, which may be NULL.
ldcache world_ld_cache(const struct world *world, const char *path);
// Starts a relative path at the working folder. On Windows it may be in that system's form.
const char *world_path(const struct world *world, const char *path);
// A variable that names a path, as world_path() gives it; NULL if it is unset or empty.
const char *world_path_variable(const struct world *world, const char *name);
// The entries of a list such as PATH, as world_path() gives them. `list` may be NULL.
text_list world_path_list(const struct world *world, const char *list);
// Whether the word is a path, rather than a command's name.
bool world_word_is_path(const struct world *world, const char *word);
// "/", or on Windows the system's drive.
const char *world_root(const struct world *world);
// Windows' System32.
const char *world_system_folder(const struct world *world);
// The executable that a shell would start for a word without a slash, or NULL.
const char *world_find_command(const struct world *world, const char *command);
