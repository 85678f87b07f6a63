// An input that is a call of cudawhy: one line of words with tabs between them, then a file.
// The words are parsed as the command line is, but no file that they name is opened or written,
// and no program is started.
#pragma once

#include "cli/options.h"
#include "fuzz.h"

struct call {
    const char *detail; // the first word, where a program's name would be; each target has its use
    struct options options;
    struct question question;
    struct cursor file;
};

// Returns whether the command line is a sound one.
bool call_parse(struct arena *arena, struct cursor input, struct call *call);
// Opens the staged machine that --root names, with the call's file at `path` unless that is NULL.
bool call_open_scene(struct arena *arena, const struct call *call, const char *path,
                     struct world *world);
// Applies --env, --driver and the like.
void call_assume(const struct call *call, struct world *world);
// The call's file with as many bytes of `filler` at `offset` as its detail says. So a small input
// reaches the edge of a reader's buffer.
struct cursor call_padded_file(struct arena *arena, const struct call *call, size_t offset,
                               const char *filler);
