// What a log says: each distinct message that was recognised, with the values in it.
#pragma once

#include "explain/names.h"
#include "loader/load_map.h"

struct fact {
    const char *name; // a `fact` of data/log_fields.tsv, or one that derive.c adds
    const char *value;
};

struct clue {
    const char *sign;      // a row of data/symptoms.tsv, or a trait such as "windows"; may be NULL
    const char *framework; // the module that speaks; may be NULL
    VEC(struct fact) facts;
    const char *quote; // the line that shows it; NULL for what is derived
    size_t line;       // tells that line from others
};

struct testimony {
    VEC(struct clue *) clues;
    const char *failure; // the first line that shows one, and is no known message; may be NULL
    struct logged_names names;
    doubt_list doubts;
};

// Each gives NULL where there is none.
const char *clue_fact(const struct clue *clue, const char *name);
const struct clue *testimony_sign(const struct testimony *testimony, const char *sign);
// Also NULL where the clues disagree, as in a paste from two machines. Of versions that agree, the
// most exact.
const char *testimony_fact(const struct testimony *testimony, const char *name);
// The same, among the clues of one framework.
const char *testimony_fact_of(const struct testimony *testimony, const char *framework,
                              const char *name);
struct version testimony_version(const struct testimony *testimony, const char *name);

// An empty value is left out.
void clue_add(struct arena *arena, struct clue *clue, const char *name, const char *value);
struct clue *testimony_add(struct arena *arena, struct testimony *testimony, const char *sign);
