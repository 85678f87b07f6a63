// PyTorch: _load_global_deps() in torch/__init__.py, then the extension module. Releases differ in
// what they preload and when, so that is read from the installed file and not from the version.
#include "base/path.h"
#include "base/regex.h"
#include "frameworks/framework.h"

#include <string.h>

struct script {
    const struct import *import;
    const char *text;
    text_list folders;  // under nvidia/
    text_list patterns; // one for each folder
};

static void read_build(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct build *build = import->build;
    const char *version_py = import_read(import, "version.py");
    build->release = regex_first(arena, "^__version__\\b[^=]*=\\s*['\"]([^'\"\\n]+)", version_py);
    build->cuda = version_cut(
        version_parse(regex_first(arena, "^cuda\\b[^=]*=\\s*['\"]([\\d.]+)", version_py)), 2);
    import_read_package(import, "torch|pytorch", NULL);
    const char *other = regex_first(arena, "^(hip|rocm|xpu)\\b[^=]*=\\h*['\"]\\w", version_py);
    if (!version_known(build->cuda) &&
        import_is_for_other_gpus(import, other ? other : build->release))
        return;
    build->is_cpu_only = regex_first(arena, "^cuda\\b[^=]*=\\s*(None)", version_py);
    if (!build->is_cpu_only && build->cuda.count < 2 &&
        !version_below(build->version, version_parse("0.3")))
        import_give_up(import, "`version.py` that names its CUDA; reinstall it");
    if (build->is_cpu_only)
        return;

    const char *macros = import_find(import, "include/caffe2/core/macros.h");
    if (!macros && build->owner.prefix)
        macros = path_join(arena, build->owner.prefix, "include/caffe2/core/macros.h");
    import_offer_cudnn(import,
                       version_parse(regex_first(arena, "\"CUDNN_VERSION\",\\s*\"([\\d.]+)",
                                                 import_read(import, macros))),
                       "its header `macros.h`");
    import_offer_cudnn(
        import,
        version_parse(requirements_bound(arena, build->requirements, "nvidia-cudnn*", "==")),
        "the cuDNN package that it requires");
    import_offer_known_builds(import);

    const char *check = import_read(import, "backends/cudnn/__init__.py");
    const char *skip =
        world_variable(import->simulation->world, "PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK");
    if (text_equal(skip, "1") && (!check || text_contains(check, "PYTORCH_SKIP_CUDNN")))
        build->cudnn_demand = CUDNN_UNCHECKED;
    else if (version_below(build->version, version_parse("1.0")))
        build->cudnn_demand = CUDNN_SAME_MINOR;
    build->refuses_any_unfit_gpu = text_contains(check, "SM < 7.5");
}

static struct script read_script(const struct import *import)
{
    struct arena *arena = import->simulation->world->arena;
    struct script script = {import, import_read(import, "__init__.py"), {0}, {0}};
    // One line for each: "folder": "libx.so.*[0-9]", or ("folder", "libx.so.*[0-9]").
    const char *table = regex_first(
        arena, "(?s)^\\h+cuda_libs\\b[^=]*= [\\[{]\\n(.*?)\\n\\h*[\\]}]\\n", script.text);
    text_list lines = regex_all(arena, "^\\h*\\(?['\"](\\w+['\"][:,] ['\"]lib[^'\"]+)", table);
    VEC_EACH (line, lines) {
        text_list words = text_words(arena, *line, "'\":, ");
        VEC_PUSH(arena, script.folders, words.items[0]);
        VEC_PUSH(arena, script.patterns, words.items[1]);
    }
    if (lines.count || import->build->is_cpu_only)
        return script;
    // Release 1.13 names its two libraries in its code, and earlier ones preload none.
    if (version_at_least(import->build->version, version_parse("2.0"))) {
        import_presume(import, "__init__.py", "table `cuda_libs`");
    } else if (text_contains(script.text, "_preload_cuda_deps")) {
        script.folders = text_words(arena, "cublas cudnn", " ");
        script.patterns = text_words(arena, "libcublas.so.11 libcudnn.so.8", " ");
    }
    return script;
}

// Python's glob gives a folder's own order, and the first match is taken.
static const char *find_in_wheels(const struct script *script, const char *folder,
                                  const char *pattern)
{
    const struct world *world = script->import->simulation->world;
    struct arena *arena = world->arena;
    text_list places = {0};
    VEC_PUSH(arena, places, text_format(arena, "nvidia/%s/lib", folder));
    if (text_contains(script->text, "f\"cu{"))
        VEC_PUSH(arena, places,
                 text_format(arena, "nvidia/cu%d/lib", script->import->build->cuda.part[0]));
    if (text_contains(script->text, "(path, lib_folder, \"lib\""))
        VEC_PUSH(arena, places, text_format(arena, "%s/lib", folder));
    VEC_EACH (entry, script->import->python->path) {
        VEC_EACH (place, places) {
            const char *parent = path_join(arena, *entry, *place);
            text_list names = tree_list(world->tree, parent);
            VEC_EACH (name, names) {
                if (text_matches_glob(*name, pattern))
                    return path_join(arena, parent, *name);
            }
        }
    }
    return NULL;
}

static bool is_mapped(const struct loader *loader, const char *part)
{
    VEC_EACH (object, loader->map.objects) {
        if (text_contains((*object)->file->path, part))
            return true;
    }
    return false;
}

// After a success some releases preload all the same, and stop silently at the first error.
static void preload_after_success(struct script script)
{
    struct loader *loader = &script.import->simulation->loader;
    struct arena *arena = loader->world->arena;
    const char *wanted = regex_first(arena, "if \"([^\"]+)\" not in _maps", script.text);
    if (!wanted || !is_mapped(loader, wanted))
        return;
    const char *calls = regex_first(arena, "(?s)not in _maps:(.*?)except Exception", script.text);
    if (text_contains(calls, ".so.*")) {
        script.folders = regex_all(arena, "^\\h*_preload_cuda_\\w+\\(\"(\\w+)\", \"lib", calls);
        script.patterns =
            regex_all(arena, "^\\h*_preload_cuda_\\w+\\(\"\\w+\", \"(lib[^\"]*)", calls);
    }
    for (size_t i = 0; i < script.folders.count; i++) {
        const char *path =
            find_in_wheels(&script, script.folders.items[i], script.patterns.items[i]);
        if (path ? !loader_try_open(loader, script.import->ctypes, path, 0, LOAD_AT_START)
                 : !text_contains(calls, "required=False"))
            return;
    }
}

// Returns whether torch gets as far as trying again. If not, the first failure is the cause.
static bool preload_after_failure(const struct script *script, const char *failure)
{
    struct arena *arena = script->import->simulation->world->arena;
    bool names_one = false;
    VEC_EACH (pattern, script->patterns)
        names_one |= text_contains(failure, text_copy(arena, *pattern, strcspn(*pattern, ".")));
    for (size_t i = 0; names_one && i < script->folders.count; i++) {
        const char *path =
            find_in_wheels(script, script->folders.items[i], script->patterns.items[i]);
        if (!path)
            return false;
        import_open(script->import, path, 0);
    }
    return names_one;
}

static void load_global_deps(const struct import *import, const char *path)
{
    struct loader *loader = &import->simulation->loader;
    struct script script = read_script(import);
    struct loader_mark mark = loader_mark(loader);
    import_open(import, path, 0);
    const char *failure = loader_failure_since(loader, mark);
    if (failure) {
        loader_rewind(loader, mark);
        if (!preload_after_failure(&script, failure))
            loader_rewind(loader, mark);
    }
    import_open(import, path, OPEN_GLOBAL);
    if (!failure)
        preload_after_success(script);
}

static void open_on_demand(const struct import *import, const char *name)
{
    struct loader *loader = &import->simulation->loader;
    struct object *caller = loader_find(loader, "libtorch_cpu.so");
    if (caller && import_find(import, text_format(loader->world->arena, "lib/%s", name)))
        import_open_later(import, caller, name, LOAD_AT_USE);
}

// Python takes only an extension with its own tag, or with none. Where there is one for another
// Python, the path that this one would need is returned, and is then missed.
static const char *find_extension(const struct import *import)
{
    const struct world *world = import->simulation->world;
    const char *digits = regex_first(world->arena, "^python(3\\.\\d+)", import->python->tag);
    const char *tag =
        digits ? text_join(world->arena, text_words(world->arena, digits, "."), "") : "";
    const char *own =
        text_format(world->arena, import_is_on_windows(import) ? "_C.cp%s" : "_C.cpython-%s", tag);
    const char *foreign = NULL;
    text_list names = tree_list(world->tree, import->build->folder);
    VEC_EACH (name, names) {
        const char *platform =
            regex_first(world->arena, "\\A_C\\.cp(?:ython-)?\\d+[mt]?(.*\\.(?:so|pyd))\\z",
                        text_starts_with(*name, "_C.") ? *name : NULL);
        if (platform && !text_starts_with(*name, own))
            foreign = text_format(world->arena, "%s%s", own, platform);
        else if (text_matches_glob(*name, "_C.*so") || text_matches_glob(*name, "_C.*pyd"))
            return import_path(import, *name);
    }
    return foreign ? import_path(import, foreign) : NULL;
}

static void import_torch(const struct import *import)
{
    struct simulation *simulation = import->simulation;
    read_build(import);
    if (import->build->other_vendor)
        return;
    import->build->finds_wheels = !import_is_on_windows(import);
    simulation->process.uses_cuda |= version_known(import->build->cuda);
    bool all_global = text_is_set(world_variable(simulation->world, "TORCH_USE_RTLD_GLOBAL"));
    const char *global_deps = import_path(import, "lib/libtorch_global_deps.so");
    if (import_is_on_windows(import))
        torch_load_dlls(import);
    else if (simulation->world->system == SYSTEM_LINUX && !all_global &&
             (tree_find_link(simulation->world->tree, global_deps)->presence == PRESENT ||
              text_contains(import_read(import, "__init__.py"), "libtorch_global_deps")))
        load_global_deps(import, global_deps);
    const char *extension = find_extension(import);
    if (!extension) {
        import_give_up(import, "extension module `_C`; reinstall it");
        return;
    }
    import_open(import, extension, all_global ? OPEN_GLOBAL | OPEN_LAZY : 0);
    open_on_demand(import, "libcaffe2_nvrtc.so");
    open_on_demand(import, "libtorch_cuda_linalg.so");
}

const struct framework TORCH = {"torch",          "PyTorch",
                                import_torch,     .parts = "caffe2 functorch nvfuser torchgen",
                                .newest = "2.16", .rank = 9};
