// The libraries that a log shows to be loaded, missing or short of a symbol.
#include "knowledge/libraries.h"
#include "log/derive.h"
#include "log/examine_log.h"

#include <string.h>

enum { MOST_LIBRARIES = 16 };

static struct library library_named(struct arena *arena, const char *name, enum load_status status)
{
    const char *stem = library_stem(arena, library_linux_name(arena, name));
    struct library library = {.name = name, .stem = stem, .status = status};
    library.identity.component = component_for_stem(stem);
    return library;
}

static void add_loaded(struct arena *arena, struct process *process, const char *name,
                       struct version version, struct version cuda)
{
    struct library library = library_named(arena, name, LOAD_FOUND);
    library.version = library.identity.version = version;
    library.version_from = version_known(version) ? VERSION_FROM_LOG : VERSION_UNKNOWN;
    library.identity.cuda = cuda;
    if (version_known(version) || version_known(cuda))
        VEC_PUSH(arena, process->libraries, library);
}

static void add_driver(struct arena *arena, const struct log_facts *log, const struct host *host,
                       struct process *process)
{
    struct version library = log_version(log, "libcuda");
    struct version machines = log_version(log, "driver");
    bool is_another = log_sign(log, "older-libcuda");
    struct version cuda =
        log_version(log, version_differs(library, machines) ? "told_cuda" : "driver_cuda");
    add_loaded(arena, process, host->kind == HOST_WINDOWS ? "nvcuda.dll" : "libcuda.so.1",
               version_known(library) || is_another ? library : machines, cuda);
}

static void add_cudnn(struct arena *arena, const struct log_facts *log, const struct host *host,
                      struct process *process)
{
    struct version cudnn = log_version(log, "cudnn");
    add_loaded(arena, process,
               text_format(arena, host->kind == HOST_WINDOWS ? "cudnn64_%d.dll" : "libcudnn.so.%d",
                           cudnn.part[0]),
               cudnn, (struct version){0});
}

static struct library *find_library(struct process *process, const char *name)
{
    VEC_EACH (library, process->libraries) {
        if (text_equal(library->name, name))
            return library;
    }
    return NULL;
}

static const char *provider_of(const struct clue *clue)
{
    const char *version = clue_fact(clue, "symbol_version");
    const char *provider = clue_fact(clue, "provider");
    return provider ? provider : text_contains(version, ".so") ? version : NULL;
}

static bool is_about_symbol(const struct clue *clue)
{
    return text_equal(clue->sign, "undefined-symbol") || text_equal(clue->sign, "old-libc") ||
           text_equal(clue->sign, "torch-symbol") || text_equal(clue->sign, "driver-symbol");
}

static void add_named(struct arena *arena, const struct clue *clue, struct process *process)
{
    bool is_missing = text_equal(clue->sign, "library-not-found");
    const char *path = is_missing              ? clue_fact(clue, "library")
                       : is_about_symbol(clue) ? provider_of(clue)
                                               : NULL;
    // TensorFlow names the library that it opens, and then the one that is missing.
    const char *user = clue_fact(clue, "user");
    user = text_equal(logged_file_name(user), path) ? NULL : user;
    struct library *known = path ? find_library(process, logged_file_name(path)) : NULL;
    if (known && !known->needed_by)
        known->needed_by = user;
    if (!path || known || process->libraries.count >= MOST_LIBRARIES)
        return;
    struct library library =
        library_named(arena, logged_file_name(path), is_missing ? LOAD_MISSING : LOAD_FOUND);
    library.needed_by = user;
    library.path = !is_missing && path != library.name ? path : NULL;
    VEC_PUSH(arena, process->libraries, library);
}

// The loader lists each version of a library that is lacking, and the highest is the one to get.
static bool is_implied_by_another(const struct log_facts *log, const struct clue *clue)
{
    const char *version = clue_fact(clue, "symbol_version");
    size_t family = text_equal(clue->sign, "old-libc") ? strcspn(version, "0123456789") : 0;
    VEC_EACH (other, log->clues) {
        const char *higher = family ? clue_fact(*other, "symbol_version") : NULL;
        if (higher && strncmp(higher, version, family) == 0 && strverscmp(higher, version) > 0)
            return true;
    }
    return false;
}

void examine_logged_libraries(struct arena *arena, const struct log_facts *log,
                              const struct host *host, struct process *process)
{
    add_driver(arena, log, host, process);
    add_cudnn(arena, log, host, process);
    VEC_EACH (clue, log->clues)
        add_named(arena, *clue, process);
    // From here on the libraries stay in place.
    VEC_EACH (clue, log->clues) {
        if (!is_about_symbol(*clue) || process->symbol_faults.count >= MOST_LIBRARIES)
            continue;
        const struct library *provider =
            find_library(process, logged_file_name(provider_of(*clue)));
        struct symbol_fault fault = {
            clue_fact(*clue, "user"), library_is_loaded(provider) ? provider : NULL,
            clue_fact(*clue, "symbol_version"), clue_fact(*clue, "symbol"), .fails_at_load = true};
        if ((fault.symbol || fault.provider) && !is_implied_by_another(log, *clue))
            VEC_PUSH(arena, process->symbol_faults, fault);
    }
    const struct library *cudnn = process_library(process, "cudnn");
    struct version label = log_version(log, "cudnn_label");
    if (library_is_loaded(cudnn) && version_known(label))
        VEC_PUSH(arena, process->labels,
                 (struct label){cudnn, "the variable `CUDNN_VERSION`", label});
}
