// One cause of trouble, with its evidence and what to do. The codes are part of the JSON contract.
#pragma once

#include "rules/fix.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

// Two findings with equal keys are the same trouble, in whichever process or diagnosis they appear.
// The parts are names and versions, and never a sentence, so that a message can be reworded freely.
struct finding_key {
    const char *code;
    // The thing that is at fault, such as a library's path or a GPU's name.
    const char *subject;
    // What it does not fit, or what else sets this finding apart. It may be NULL.
    const char *cause;
};

#define KEY(code, subject, cause) ((struct finding_key){code, subject, cause})

struct finding_key finding_key_copy(struct arena *arena, struct finding_key key);

// One of the things that may lie behind a message in a log.
struct cause {
    const char *code;
    // This is NULL for a further cure of the cause before it.
    const char *summary;
    struct fix cure;
};

typedef VEC(struct finding *) finding_list;

struct finding {
    struct finding_key key;
    const char *process;
    enum severity severity;
    const char *message;
    text_list evidence;
    // The part of the evidence that a short report shows.
    text_list reasons;
    fix_list fixes;
    // The package that it is about, or NULL.
    const struct build *package;
    // The libraries, by name or path, and the GPUs that it is about.
    text_list subjects;
    struct map subject_index;
    // The ids of the processes that it breaks, and the findings in the others that it stands for.
    text_list affects;
    finding_list duplicates;
    // The machine has no GPU or no driver. That is true of every build server, so it is said last.
    bool is_about_absence;
    // It follows from a step of the package's recipe, which a later release may have dropped.
    bool rests_on_recipe;
    // Only one feature of its package fails.
    bool is_about_feature;
    // The real driver said so, and a simulated change cannot ask it again.
    bool is_probed;

    // The most direct sign of it in a log, or NULL.
    const struct symptoms_row *symptom;
    text_list quotes;
    VEC(size_t) quoted_lines;
    // Where the log does not settle the cause, these are the possible ones, most likely first.
    VEC(struct cause) causes;
    // The files show it, and so does the log.
    bool is_logged;
    // Nothing else is worth saying of this machine.
    bool is_all;
};

// Returns whether it is an error or a warning.
bool is_fault(const struct finding *finding);
bool finding_is_about(const struct finding *finding, const char *subject);
// Returns a text that is equal for equal keys.
const char *finding_id(struct arena *arena, const struct finding *finding);
bool findings_share_key(const struct finding *left, const struct finding *right);
