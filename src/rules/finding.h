// One cause of trouble, with its evidence and what to do. The codes are part of the JSON contract.
#pragma once

#include "model/change.h"
#include "model/examination.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

// The package that a fix asks for. Which build that is, is settled in fix/.
struct wanted_package {
    enum { WANTED_NOTHING, WANTED_LIBRARY, WANTED_REINSTALL, WANTED_FRAMEWORK, WANTED_COMPAT } kind;
    const struct library *library;
    const struct build *build;
    struct version version; // the least that will do, of the library or of CUDA
    const char *package;    // to reinstall
};

// From the least change to the greatest.
enum effort {
    EFFORT_UNSPECIFIC, // words alone; such a fix comes last
    EFFORT_DROP,
    EFFORT_REORDER,
    EFFORT_ADD,
    EFFORT_LINK,
    EFFORT_PACKAGE,
    EFFORT_PRELOAD,
    EFFORT_FRAMEWORK,
    EFFORT_DRIVER,
};

struct fix {
    const char *summary;
    struct change change;
    struct wanted_package wanted;
    enum effort effort;
    const char *command; // a constant that is right in every shell; may be NULL
    const char *then;    // "restart", "rebuild", "reboot" or NULL
    bool needs_root;
    bool only_softens; // the finding is meant to stay

    // Set in fix/.
    VEC(text_list) steps; // the words of the commands that come before the change
    bool is_withheld;     // its packages would break others, and its words say so
    bool is_proven;
    bool is_plan;       // it fixes several findings, and each of them has it
    size_t faults_left; // after a proven one
    text_list commands;
    const char *lasting; // how to keep its effect; may be NULL
};

typedef VEC(struct fix) fix_list;

// One of the things that may lie behind a message in a log.
struct cause {
    const char *code;
    const char *summary; // NULL for a further cure of the cause before it
    struct fix cure;
};

struct finding {
    const char *process;
    const char *code;
    enum severity severity;
    const char *message;
    text_list evidence;
    fix_list fixes;
    text_list subjects;       // the libraries (by name or path) and GPUs that it is about
    struct map subject_index; // the same, for finding_blames()
    // The machine has no GPU or no driver. That is true of every build server, so it is said last.
    bool is_about_absence;
    bool is_all;    // nothing else is worth saying of this machine
    bool is_probed; // the real driver said so, and a copy of the world cannot be asked

    const struct symptoms_row *symptom; // the most direct that a log shows of it, or NULL
    text_list quotes;                   // from that log
    VEC(size_t) quoted_lines;
    VEC(struct cause) causes; // the likeliest first, where the log does not settle it
    bool is_logged;           // the files show it, and so does the log
};

typedef VEC(struct finding *) finding_list;
