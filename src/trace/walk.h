// What the files of the tracer share. It walks statements in the order in which Python runs them.
#pragma once

#include "trace/condition.h"
#include "trace/trace.h"

// A longer name, with its dots, is passed over.
enum { LONGEST_NAME = 250 };

// How a statement is reached.
struct route {
    enum need need;
    // The same for the use of a feature, which is sure in a function that is surely called.
    enum need need_of_use;
    // A `try` around it catches a module that is not installed.
    bool catches_absence;
    // A `try` around it, in its own package, catches any failure to load.
    bool catches_failure;
    // Nothing between that `try` and the statement may skip it.
    bool is_straight;
    // A module that is not installed there may not be meant for this machine.
    bool tolerates_absence;
};

enum ending { GOES_ON, MAY_RETURN, RETURNS, RAISES };

// What the walk has seen of one module.
struct scope {
    const struct module *module;
    const char *package;
    enum role role;
    statement_list statements;
    bool is_main;
    // Its functions are read whether or not anything is seen to call them.
    bool is_read_whole;
    // The best route by which it was walked, as route_rank() counts, from 1; and how that ended.
    int rank;
    bool raised;
    // These map a name to the dotted name that it was imported from, and to its `def`.
    struct map bindings;
    struct map functions;
    // These are the imports under `if TYPE_CHECKING`, which a lazy package makes on demand.
    struct map lazy;
    // The modules from which it imports `*`.
    text_list starred;
    // This maps each function that was followed to its `struct route`.
    struct map followed;
    // These are the functions of the user's that are surely used.
    struct map used;
};

struct walk {
    struct arena *arena;
    const struct trace_request *request;
    struct finder *finder;
    struct trace *trace;
    struct map scopes;
    struct map events;
    struct map roles;
    // The installed packages that are read as if they were the user's.
    text_list read_whole;
    // The packages that the user's code imports, in that order.
    text_list named;
    bool has_changed_path;
    bool user_has_changed_path;
    // The packages whose code has done so.
    struct map path_changers;
    // The script that is being walked, or NULL.
    const char *script;
    unsigned depth;
    unsigned calls;
    size_t statements;
};

// trace.c: an event is kept only if it says more than an earlier one.
void walk_note(struct walk *walk, struct event event);

// blocks.c
enum ending walk_block(struct walk *walk, struct scope *scope, unsigned start, unsigned end,
                       struct route route);
struct route route_lowered(const struct scope *scope, struct route route);

// imports.c
struct scope *walk_scope(struct walk *walk, const struct module *module);
enum ending walk_module(struct walk *walk, struct scope *scope, struct route route);
enum ending walk_import(struct walk *walk, struct scope *by, const char *name, struct route route);
// Makes the imports that data/first_uses.tsv has for the name.
void walk_first_use(struct walk *walk, struct scope *by, const char *package, const char *when,
                    struct route route);
// An `import` or `from` statement. With `is_lazy` it only records the names.
enum ending walk_import_statement(struct walk *walk, struct scope *scope, const char *code,
                                  struct route route, bool is_lazy);
// The program uses `name` of the module, which may be a submodule or a lazy import.
enum ending walk_member(struct walk *walk, struct scope *by, const char *module, const char *name,
                        struct route route);

// names.c: any other statement.
void walk_expression(struct walk *walk, struct scope *scope, const char *code, struct route route);
void walk_note_features(struct walk *walk, const char *name, enum need need);

// project_files.c
void walk_project(struct walk *walk, const char *folder);
void walk_script(struct walk *walk, const char *path, struct route route);
