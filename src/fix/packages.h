// Exact commands for the packages that fixes ask for. An installation cannot be simulated, so each
// build is checked against the tables, and every version that is named comes from them.
#pragma once

#include "diagnose/diagnosis.h"

struct package_search {
    const struct world *world;
    const struct diagnosis *diagnosis;
    struct rule_context *context;
    struct finding *finding;
    bool is_fixed; // by a proven fix, so that the lack of a package is no news
};

// Returns whether the fix is worth printing. Without a fitting build it keeps its words, and the
// finding gets a note.
bool choose_packages(const struct package_search *search, struct fix *fix);

// For choose_packages().
void choose_framework(const struct package_search *search, struct fix *fix);
void choose_libraries(const struct package_search *search, struct fix *fix);
void choose_reinstall(const struct package_search *search, struct fix *fix);
bool choose_compat(const struct package_search *search, struct fix *fix);

// The start of an install command, for the tool that made the Python's environment. `owner` is of
// the package that is in question.
text_list installer_words(const struct package_search *search, const struct owner *owner,
                          const char *verb);
bool platform_fits(const struct package_search *search, const char *machine, const char *glibc);
// Whether the driver starts that CUDA, and that CUDA supports every visible GPU.
bool cuda_fits(const struct rule_context *context, struct version cuda);
void add_words(struct arena *arena, text_list *words, const char *more);
