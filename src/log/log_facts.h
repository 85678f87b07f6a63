// What a log says: each distinct message that was recognised, with the values in it.
#pragma once

#include "base/version.h"
#include "log/names.h"
#include "model/doubt.h"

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

struct log_facts {
    VEC(struct clue *) clues;
    const char *failure; // the first line that shows one, and is no known message; may be NULL
    struct logged_names names;
    doubt_list doubts;
};

// Each gives NULL where there is none.
const char *clue_fact(const struct clue *clue, const char *name);
const struct clue *log_sign(const struct log_facts *log, const char *sign);
// Also NULL where the clues disagree, as in a paste from two machines. Of versions that agree, the
// most exact.
const char *log_fact(const struct log_facts *log, const char *name);
// The same, among the clues of one framework.
const char *log_fact_of(const struct log_facts *log, const char *framework, const char *name);
struct version log_version(const struct log_facts *log, const char *name);

// An empty value is left out.
void clue_add(struct arena *arena, struct clue *clue, const char *name, const char *value);
struct clue *log_add(struct arena *arena, struct log_facts *log, const char *sign);

// Returns the fact from the clue, which may be NULL, or else from the whole log.
const char *log_fact_for(const struct log_facts *log, const struct clue *clue, const char *name);
// Fills in a text of data/symptoms.tsv or symptom_causes.tsv, from the clue if it has the fact.
// NULL if the log lacks a fact that stands outside brackets.
const char *fill_in(struct arena *arena, const struct log_facts *log, const struct clue *clue,
                    const char *text);
