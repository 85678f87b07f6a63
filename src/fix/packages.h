// Exact commands for the packages that fixes ask for. An installation cannot be simulated, so each
// build is checked against the tables, and every version that is named comes from them.
#pragma once

#include "rules/diagnosis.h"

struct order {
    const struct world *world;
    const struct diagnosis *diagnosis;
    struct trial *trial;
    struct finding *finding;
    bool is_mended; // by a proven fix, so that the lack of a package is no news
};

// Returns whether the fix is worth printing. Without a fitting build it keeps its words, and the
// finding gets a note.
bool grant_wish(const struct order *order, struct fix *fix);

// For grant_wish().
void choose_framework(const struct order *order, struct fix *fix);
void choose_libraries(const struct order *order, struct fix *fix);
void choose_reinstall(const struct order *order, struct fix *fix);
bool choose_compat(const struct order *order, struct fix *fix);

// The start of an install command, for the tool that made the Python's environment. `owner` is of
// the package that is in question.
text_list installer_words(const struct order *order, const struct owner *owner, const char *verb);
bool platform_fits(const struct order *order, const char *machine, const char *glibc);
// Whether the driver starts that CUDA, and that CUDA supports every visible GPU.
bool cuda_fits(const struct trial *trial, struct version cuda);
void add_words(struct arena *arena, text_list *words, const char *more);
