// The names, calls and strings of a statement: the features that the user's code uses, and the
// libraries that a GPU package opens by hand.
#include "base/path.h"
#include "knowledge/table.h"
#include "trace/walk.h"

#include <string.h>

enum { MAX_CALLS = 6, MAX_HOPS = 6 };

// The functions of ctypes, importlib, cffi and the frameworks that open a binary.
static const char *const OPENERS[] = {
    "CDLL",       "LoadLibrary",  "PyDLL",           "WinDLL",
    "dlopen",     "load_library", "load_op_library", "module_from_spec",
    "load_module"};
// After a change of one of these, a module may come from where no search of sys.path looks.
static const char *const PATH_LISTS[] = {"sys.path", "sys.meta_path", "sys.modules",
                                         "sys.path_hooks"};

static bool is_or_is_in(const char *name, const char *whole)
{
    return text_starts_with(name, whole) && strchr(".", name[strlen(whole)]);
}

void walk_note_features(struct walk *walk, const char *name, enum need need)
{
    FOR_EACH_ROW (row, features) {
        for (const char *at = row->names; *at; at += strspn(at, " ")) {
            size_t length = strcspn(at, " ");
            if (strncmp(name, at, length) == 0 && strchr(".", name[length]))
                walk_note(walk,
                          (struct event){EVENT_FEATURE, row->module, row->needs, .need = need});
            at += length;
        }
    }
}

// The dotted name with its first part replaced by what that was imported as; NULL if it was not.
static const char *imported_name(struct walk *walk, const struct scope *scope, const char *name)
{
    char head[LONGEST_NAME + 1];
    size_t length = strcspn(name, ".");
    *(char *)mempcpy(head, name, length) = '\0';
    const char *origin = map_get(&scope->bindings, head);
    return origin && name[length] ? text_format(walk->arena, "%s%s", origin, name + length)
                                  : origin;
}

// Finds the `def` that a name leads to, through the modules that only pass it on.
static const struct statement *find_function(struct walk *walk, struct scope **scope,
                                             const char *name, int hops)
{
    const struct statement *function = map_get(&(*scope)->functions, name);
    if (function || hops > MAX_HOPS || strlen(name) > LONGEST_NAME)
        return function;
    const char *whole = imported_name(walk, *scope, name);
    const char *dot = whole ? strrchr(whole, '.') : NULL;
    if (dot) {
        *scope = map_get(&walk->scopes, text_copy(walk->arena, whole, dot - whole));
        return *scope ? find_function(walk, scope, dot + 1, hops + 1) : NULL;
    }
    text_list starred = (*scope)->starred;
    VEC_EACH (module, starred) {
        *scope = map_get(&walk->scopes, *module);
        function = *scope ? map_get(&(*scope)->functions, name) : NULL;
        if (function)
            return function;
    }
    return NULL;
}

// The features in one of the user's functions are used as surely as anything names the function.
static void use_function(struct walk *walk, struct scope *scope, const char *name,
                         struct route route)
{
    const struct statement *function =
        route.need_of_use == NEED_SURE ? find_function(walk, &scope, name, 0) : NULL;
    if (!function || !scope->module->is_own || map_get(&scope->used, function->code))
        return;
    map_put(walk->arena, &scope->used, function->code, scope);
    route = route_lowered(scope, route);
    route.need_of_use = NEED_SURE;
    walk_block(walk, scope, (unsigned)(function - scope->statements.items) + 1, function->end,
               route);
}

static bool names_other_back_end(const char *arguments)
{
    const char *keyword =
        memmem(arguments, strnlen(arguments, LONGEST_NAME), "backend=", strlen("backend="));
    return keyword && !text_starts_with(keyword, "backend=\"inductor\"");
}

static void use_name(struct walk *walk, struct scope *scope, const char *name, const char *rest,
                     struct route route)
{
    use_function(walk, scope, name, route);
    // Of a method, only the name is known.
    if (strrchr(name, '.'))
        walk_note_features(walk, strrchr(name, '.'), route.need_of_use);
    const char *whole = imported_name(walk, scope, name);
    if (!whole)
        return;
    // Only torch.compile's usual back end makes kernels.
    bool has_back_end = text_equal(whole, "torch.compile") && names_other_back_end(rest);
    if (!has_back_end)
        walk_note_features(walk, whole, route.need_of_use);
    struct route using = route;
    using.need = route.need_of_use;
    walk_first_use(walk, scope, whole, "named", using);
    // A lazy package imports a part when that is first named, as in `vllm.LLM`.
    text_list parts = text_words(walk->arena, whole, ".");
    if (parts.count > 1 && strchr(name, '.')) {
        route.catches_absence = true;
        walk_member(walk, scope, parts.items[0], parts.items[1], route);
    }
}

// Returns whether the function is one whose code can be read.
static bool follow_call(struct walk *walk, struct scope *caller, const char *name,
                        struct route route)
{
    struct scope *scope = caller;
    const struct statement *function = find_function(walk, &scope, name, 0);
    if (!function || scope->role != ROLE_GPU || walk->calls >= MAX_CALLS)
        return function;
    route.catches_failure &= text_equal(scope->package, caller->package);
    route.is_straight = false;
    struct route *earlier = map_get(&scope->followed, function->code);
    if (earlier && earlier->need <= route.need && earlier->catches_failure <= route.catches_failure)
        return true;
    map_put(walk->arena, &scope->followed, function->code,
            earlier = ARENA_NEW(walk->arena, struct route));
    *earlier = route;
    walk->calls++;
    walk_block(walk, scope, (unsigned)(function - scope->statements.items) + 1, function->end,
               route);
    walk->calls--;
    return true;
}

static void walk_call(struct walk *walk, struct scope *scope, const char *name,
                      const char *arguments, struct route route)
{
    const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    bool imports = text_equal(last, "import_module") || text_equal(last, "__import__");
    bool finds = text_equal(last, "load_nvidia_dynamic_lib") && scope->role == ROLE_GPU;
    const char *string = imports || finds ? code_string(walk->arena, arguments) : NULL;
    bool is_whole = string && *string && !strchr(string, '*') &&
                    strchr(",)", arguments[strspn(arguments, " ") + strlen(string) + 2]);
    if (is_whole && imports) {
        route.tolerates_absence = true;
        walk_import(walk, scope, string, route);
    }
    if (is_whole && finds)
        walk_note(walk, (struct event){EVENT_NVIDIA_LIBRARY, scope->package,
                                       text_format(walk->arena, "lib%s", string), route.need,
                                       .is_caught = route.catches_failure});
    if (scope->role != ROLE_GPU || follow_call(walk, scope, name, route))
        return;
    for (size_t i = 0; i < COUNT_OF(OPENERS); i++) {
        if (text_equal(last, OPENERS[i]))
            walk_note(walk, (struct event){EVENT_OPEN, scope->package, "", route.need,
                                           .is_caught = route.catches_failure});
    }
}

static void walk_string(struct walk *walk, const struct scope *scope, const char *string,
                        struct route route)
{
    const char *name = path_name(string);
    const struct trace_request *request = walk->request;
    if (request->names_binary(request->context, scope->package, name))
        walk_note(walk,
                  (struct event){EVENT_LIBRARY_NAME, scope->package, name, .need = route.need});
}

// `rest` follows the name in its statement. Most code only looks at these lists.
static bool changes_path(const char *name, const char *rest)
{
    const char *last = strrchr(name, '.');
    if (text_ends_with(name, "addsitedir") || text_equal(name, "__path__"))
        return true;
    for (size_t i = 0; last && i < COUNT_OF(PATH_LISTS); i++) {
        if (!is_or_is_in(name, PATH_LISTS[i]))
            continue;
        if (!text_equal(name, PATH_LISTS[i]))
            return text_contains(".append.insert.extend.update.setdefault", last);
        rest += *rest == '[' ? strcspn(rest, "]") : 0;
        rest += strspn(rest, "] +");
        return *rest == '=' && rest[1] != '=';
    }
    return false;
}

void walk_expression(struct walk *walk, struct scope *scope, const char *code, struct route route)
{
    bool is_of_interest = scope->role == ROLE_GPU || scope->is_read_whole;
    if (!is_of_interest && !strstr(code, "sys.") && !strstr(code, "import") &&
        !strstr(code, "addsitedir") && !strstr(code, "__path__"))
        return;
    if (strstr(code, " if ") || strstr(code, "lambda") || strstr(code, " and ") ||
        strstr(code, " or "))
        route = route_lowered(scope, route);
    while (*code) {
        size_t length = *code == '"' ? strcspn(code + 1, "\"") + 1 : code_name_length(code);
        char name[LONGEST_NAME + 1];
        *(char *)mempcpy(name, code, length > LONGEST_NAME ? 0 : length) = '\0';
        code += length ? length : 1;
        if (*name == '"') {
            code += *code == '"';
            if (scope->role == ROLE_GPU && name[1])
                walk_string(walk, scope, text_copy(walk->arena, name + 1, length - 1), route);
        } else if (*name) {
            // A command that the user's code runs may be one that installs.
            bool changes =
                changes_path(name, code) ||
                (scope->module->is_own && route.need == NEED_SURE &&
                 (text_starts_with(name, "subprocess.") || text_equal(name, "os.system")));
            if (changes)
                map_put(walk->arena, &walk->path_changers, scope->package, scope);
            changes &= !text_equal(name, "__path__");
            walk->has_changed_path |= changes;
            walk->user_has_changed_path |= changes && scope->module->is_own;
            if (scope->module->is_own)
                use_name(walk, scope, name, code, route);
            if (*code == '(')
                walk_call(walk, scope, name, code + 1, route);
        }
    }
}
