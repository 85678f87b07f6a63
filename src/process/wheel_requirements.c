#include "process/wheel_requirements.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/libraries.h"
#include "loader/glibc/ldconfig.h"
#include "process/substitutes.h"

// NVIDIA's packages are named for their libraries, but for these.
static const char *package_word(const struct components_row *component)
{
    static const char *const words[][2] = {{"cudart", "runtime"},
                                           {"cublaslt", "cublas"},
                                           {"nvrtc-builtins", "nvrtc"},
                                           {"cufftw", "cufft"},
                                           {"cusolvermg", "cusolver"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal(component->component, words[i][0]))
            return words[i][1];
    }
    return component->component;
}

// Where the package shows a major, that must be the one in the library's name.
static bool surely_supplies(struct arena *arena, const char *package, const char *name,
                            const struct components_row *component)
{
    const char *word = package_word(component);
    if (!regex_first(arena,
                     text_format(arena,
                                 "\\A(nvidia[-_](?:cuda[-_])?%s(?:[-_]cu\\d+)?(?![-\\w])|"
                                 "cuda[-_]toolkit\\[.*\\b(?:%s|%s|all)\\b)",
                                 word, word, component->component),
                     package))
        return false;
    bool follows_cuda = text_contains("runtime cublas nvrtc nvjitlink cupti", word);
    const char *major = regex_first(
        arena, follows_cuda ? "(?|[-_]cu(\\d+)|[=>~]= *(\\d+))" : "[=>~]= *(\\d+)", package);
    return !(follows_cuda || text_equal(word, "cudnn")) ||
           !version_differs(version_parse(major), library_name_version(name));
}

// What a requirement requires in turn is not known.
static bool may_supply(struct arena *arena, const char *package, const char *name)
{
    const char *word = regex_first(arena, "\\A(?:lib)?([a-z]{3,})", package);
    return regex_first(arena, "\\A(nvidia|cuda[-_]|torch(?![-\\w])|[-\\w]+[-_]cu\\d)", package) ||
           (word && text_contains(text_lowercase(arena, name), word));
}

void wheel_revise(const struct world *world, struct request *request)
{
    struct arena *arena = world->arena;
    const char *name = path_name(request->name);
    const struct components_row *component = component_for_stem(library_stem(arena, name));
    VEC_EACH (path, world->wheel->data) {
        if (request->status != LOAD_MISSING || !text_equal(path_name(*path), name) ||
            !binary_at(world->tree, *path))
            continue;
        request->status = LOAD_ASSUMED;
        request->found_by = FOUND_BY_APP_DIR;
        request->opened_as = *path;
        request->file = tree_find(world->tree, *path);
    }
    bool is_missing = request->status == LOAD_MISSING;
    // A package's copy would be found before the system's, but not before a variable's.
    bool would_yield =
        is_missing || request->found_by == FOUND_BY_CACHE ||
        request->found_by == FOUND_BY_DEFAULT ||
        (request->found_by != FOUND_BY_ENV && text_contains(request->opened_as, "/nvidia/"));
    VEC_EACH (requirement, world->wheel->pending) {
        const char *package = text_lowercase(arena, *requirement);
        request->is_pending =
            component ? would_yield && surely_supplies(arena, package, name, component)
                      : is_missing && may_be_nvidias(name) && text_starts_with(package, "nvidia");
        if (request->is_pending) {
            request_leave_without_file(request, LOAD_ASSUMED);
            return;
        }
        if (is_missing && may_supply(arena, package, name))
            request->status = LOAD_UNKNOWN;
    }
}
