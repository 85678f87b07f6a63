// The texts of `cudawhy help` and `cudawhy help COMMAND`.
#pragma once

#include "cli/options.h"

// COMMAND_HELP stands for all the commands.
void print_help(enum command topic);
