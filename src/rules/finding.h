// One cause of trouble, with its evidence and what to do. The codes are part of the JSON contract.
#pragma once

#include "base/text.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

struct fix {
    const char *summary;
    const char *variable; // one that the fix sets or, with a NULL value, unsets
    const char *value;
    const char *command; // safe to paste into sh; NULL if there is none
    const char *then;    // "restart", "rebuild", "reboot" or NULL
    bool needs_root;
};

struct finding {
    const char *process;
    const char *code;
    enum severity severity;
    const char *message;
    text_list evidence;
    VEC(struct fix) fixes;
    text_list subjects; // the libraries (by name or path) and GPUs that it is about
    // The machine has no GPU or no driver. That is true of every build server, so it is said last.
    bool is_about_absence;
};

typedef VEC(struct finding *) finding_list;
