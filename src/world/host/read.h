// Reads the kernel module and the GPUs of a machine from its files, on each system.
#pragma once

#include "model/host.h"
#include "world/tree.h"

void host_read(struct tree *tree, struct host *host);
void host_read_module_state(struct tree *tree, struct module_state *state);
// `is_live` says that the tree is this machine's, whose device list can then be asked.
void host_read_windows(struct tree *tree, const char *system_folder, bool is_live,
                       struct host *host);
void host_read_macos(struct tree *tree, struct host *host);
