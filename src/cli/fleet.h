// The `fleet` command: one target judged against each node of a cluster.
#pragma once

#include "cli/output.h"
#include "cli/worlds.h"

enum exit_status tell_fleet(const struct subject *subject, const struct options *options,
                            FILE *out);
