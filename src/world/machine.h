// The operating system that cudawhy runs on. Nothing else in the library makes a system call.
#pragma once

#include "world/tree.h"

// The files under `root`, which is "/" for the machine itself. NULL, with errno set, if it is not a
// folder that can be opened.
struct storage *machine_open_storage(struct arena *arena, const char *root);
void machine_close_storage(struct storage *storage);

// NULL if it has been deleted.
const char *machine_working_folder(struct arena *arena);
// As NAME=VALUE.
text_list machine_environment(struct arena *arena);
// The home folder of this user, for a process without HOME.
const char *machine_home_folder(struct arena *arena);
