// One process on one host, as the rules see it and add to it. Rules open no files.
#pragma once

#include "model/examination.h"
#include "rules/finding.h"

// The libcuda that loads.
struct driver {
    // This is NULL if the process asks for no driver.
    const struct library *library;
    struct version version;
    // The newest CUDA that it runs. It is unknown if there is no working driver.
    struct version cuda;
    bool cuda_is_lower_bound;
    bool is_compat;
    // This is NULL unless the real driver was asked.
    const struct probe *probe;
};

enum gpu_fit { FIT_NOT_JUDGED, FIT_NATIVE, FIT_THROUGH_PTX, FIT_PARTLY, FIT_NONE };

struct seen_gpu {
    const struct gpu *gpu;
    bool is_hidden;
    // The driver does not support this GPU.
    bool lacks_driver;
    enum gpu_fit fit;
};

struct rule_context {
    struct arena *arena;
    const struct host *host;
    const struct process *process;
    struct driver driver;
    VEC(struct seen_gpu) gpus;

    finding_list findings;
    doubt_list doubts;
    // A fact that the verdict needs could not be read.
    bool is_undecided;
    // The process is part of an application, which the user most likely cannot rebuild.
    bool is_in_application;
};

#define RULE_TEXT(context, ...) text_format((context)->arena, __VA_ARGS__)

PRINTF_LIKE(4, 5)
struct finding *add_finding(struct rule_context *context, struct finding_key key,
                            enum severity severity, const char *format, ...);
PRINTF_LIKE(3, 4)
void add_evidence(struct rule_context *context, struct finding *finding, const char *format, ...);
// Adds evidence that only JSON and a verbose report show.
PRINTF_LIKE(3, 4)
void add_detail(struct rule_context *context, struct finding *finding, const char *format, ...);
void add_fix(struct rule_context *context, struct finding *finding, struct fix fix);
void add_subject(struct rule_context *context, struct finding *finding, const char *subject);
void add_doubt(struct rule_context *context, const char *what, const char *reason);
// Adds a doubt that makes the verdict `unknown`, unless there is an error.
void add_vital_doubt(struct rule_context *context, const char *what, const char *reason);
// Whether an error or a warning with this code, or about this subject, has been reported.
bool has_fault(const struct rule_context *context, const char *code);
bool has_fault_about(const struct rule_context *context, const char *subject);
const char *process_variable(const struct rule_context *context, const char *name);

// "PyTorch 2.5.1" or, without a build, the program's name in backticks.
const char *subject_name(const struct rule_context *context, const struct build *build);
const char *build_name(struct arena *arena, const struct build *build);
// The path in backticks; "the program" where a log does not name the file.
const char *file_title(struct arena *arena, const char *path);
// "cuDNN 9.1.0", or the file's name in backticks.
const char *library_title(struct arena *arena, const struct library *library);
struct route_words {
    // These words follow "found".
    const char *in_sentence;
    const char *in_row;
    // These words name a step of the search.
    const char *as_step;
};

struct route_words route_words(enum system system, enum found_by route);
struct route_words library_route_words(const struct library *library);
// "through LD_LIBRARY_PATH".
const char *library_route(struct arena *arena, const struct library *library);
// Adds the evidence of which file loads, what it is and how it was found.
void add_library_evidence(struct rule_context *context, struct finding *finding,
                          const struct library *library);
// As add_library_evidence(), for a library that only plays a side part.
void add_library_detail(struct rule_context *context, struct finding *finding,
                        const struct library *library);
