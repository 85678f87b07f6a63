// The command line (docs/usage.md).
#pragma once

#include "stack/examine.h"

enum command { COMMAND_CHECK, COMMAND_INSPECT, COMMAND_RUN, COMMAND_HELP, COMMAND_VERSION };

struct variable_change {
    const char *name;
    const char *value; // NULL unsets
};

struct options {
    enum command command;
    text_list operands;
    const char *root;
    struct version driver;
    gpu_list gpus;
    VEC(struct variable_change) changes;
    text_list imports;
    int pid;
    const char *output;
    bool probe;
    bool json;
    bool strict;
};

extern const char USAGE[];

// Returns NULL, or one line that says what is wrong. `json` is set even then.
const char *options_parse(struct arena *arena, int count, char **words, struct options *options);
