// What a log means by itself, and beside the files of a machine.
#pragma once

#include "diagnose/diagnosis.h"
#include "log/log_facts.h"

// `assumed` has the driver and the GPUs that the user has named, if any.
void explain_log(struct arena *arena, struct log_facts *log, const struct host *assumed,
                 struct diagnosis *diagnosis);

// Before diagnose(): gives the world and the question what only the log says.
void complete_from_log(const struct diagnosis *logged, struct world *world,
                       struct question *question);
// After it: returns whether the question has gained libraries that only the log knows the target to
// ask for, and so is to be asked again.
bool seek_logged_libraries(const struct diagnosis *logged, const struct diagnosis *diagnosis,
                           struct question *question);
// Last: quotes the log in the findings that it shows, adds those that only it shows, and
// reports where it contradicts the files.
void join_log(struct diagnosis *diagnosis, const struct diagnosis *logged);
