// Candidates for a finding's fixes, from the loader's order and the tables; fix/ then tries them.
// Each gives a fix without a summary where it has nothing to offer.
#pragma once

#include "rules/cures.h"

struct fix advise_variable(const struct rule_context *context, const char *summary,
                           const char *name, const char *value);
// Puts the folders first on LD_LIBRARY_PATH, or on its like.
struct fix advise_folders(const struct rule_context *context, const char *summary,
                          text_list folders);
// For a Python on Windows.
struct fix advise_dll_folders(const struct rule_context *context, text_list folders);
// Takes the folder in which the library was found out of LD_LIBRARY_PATH, or the file out of
// LD_PRELOAD. On Windows, a file that is found in another way is renamed.
struct fix advise_dropping(const struct rule_context *context, const struct library *library);
// Makes the loader take `copy` in place of what it takes now.
struct fix advise_copy(const struct rule_context *context, const struct library *library,
                       const struct copy *copy);
// "put its folder on LD_LIBRARY_PATH", or whatever works for the library's search.
const char *how_to_offer(const struct rule_context *context, const struct library *library,
                         const char *folder);
// Installs a release of the library with the package manager that the process's Python came from.
struct fix advise_package(const struct rule_context *context, const struct library *library,
                          struct version least);
// Asks fix/ for a build of the framework, which may be NULL, that fits the machine.
struct fix advise_another_build(const struct build *build, struct fix fix);
// A driver that runs this CUDA; `fully` also asks for its PTX compiler. Notes what limits the GPUs
// set.
void advise_driver_upgrade(struct rule_context *context, struct finding *finding,
                           struct version cuda, bool fully);
