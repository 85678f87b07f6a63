// The processes of one Python, each for some imports.
#pragma once

#include "examine/examiner.h"
#include "frameworks/traced.h"

// What all those processes share.
struct importer {
    struct examiner *examiner;
    const struct python *python;
    const struct packages *packages;
    // The trace of the script, the module or the project that is the target; or NULL.
    const struct trace *program;
    // The id of the process that stands for it, or NULL.
    const char *program_id;
    // The user has said what is imported, and so what comes first.
    bool is_named;
};

// One process that imports the modules in turn. The program's id stands for the program.
// Returns NULL, or one line that says why that cannot be examined.
const char *examine_imports(const struct importer *importer, text_list modules, enum need need);
// A process for each package that the trace comes to, and that none has imported yet.
void examine_reaches(const struct importer *importer, const struct trace *trace);
// Gives the examination up if that many processes pass the limit.
void refuse_too_many(const struct importer *importer, size_t processes);
bool examination_imports(const struct examination *examination, const char *module);
const struct trace *trace_of_import(const struct importer *importer, const char *module);
// Adds a process without builds, if the trace shows modules that are not installed.
void examine_absences(const struct importer *importer, const struct trace *trace, const char *id);

// absent.c: gives the process the modules that the trace did not find.
void find_absent_modules(const struct importer *importer, const struct trace *trace,
                         struct process *process);
// packages.c: a process for each GPU package that the Python has.
void examine_each_package(const struct importer *importer, enum need need);
// Whether another package requires this one: any at all, or else only well-known ones.
bool is_brought_along(const struct importer *importer, const char *module, bool by_any);
