#include "stack/examine.h"

#include "base/path.h"
#include "base/regex.h"
#include "stack/app_folder.h"
#include "stack/frameworks/framework.h"
#include "stack/target.h"

#include <string.h>

struct examiner {
    const struct world *world;
    struct owners owners;
    struct examination *examination;
};

static struct simulation *new_simulation(struct examiner *examiner, const struct app_folder *app)
{
    struct simulation *simulation = ARENA_NEW(examiner->world->arena, struct simulation);
    *simulation =
        (struct simulation){.world = examiner->world, .owners = &examiner->owners, .app = app};
    return simulation;
}

static void finish(struct examiner *examiner, struct simulation *simulation)
{
    struct process process = simulation_finish(simulation);
    VEC_PUSH(examiner->world->arena, examiner->examination->processes, process);
}

static void doubt(struct examiner *examiner, const char *what, const char *reason)
{
    doubt_add(examiner->world->arena, &examiner->examination->doubts, what, reason);
}

// musl's loader searches differently, so glibc's rules would give wrong answers.
static bool is_for_glibc(struct examiner *examiner, const char *path)
{
    const struct elf *elf = binary_header(binary_at(examiner->world->tree, path));
    bool is_musl = text_contains(elf->interpreter, "ld-musl");
    VEC_EACH (name, elf->needed)
        is_musl |= text_starts_with(*name, "libc.musl");
    if (is_musl)
        doubt(examiner, path, "it is built for musl, whose loader is not modelled");
    return !is_musl;
}

static void examine_binary(struct examiner *examiner, const struct app_folder *app, const char *id,
                           const char *path)
{
    if (!is_for_glibc(examiner, path))
        return;
    struct simulation *simulation = new_simulation(examiner, app);
    simulation_start(simulation, id, path);
    finish(examiner, simulation);
}

static const char *examine_folder(struct examiner *examiner, const char *path)
{
    struct arena *arena = examiner->world->arena;
    struct app_folder *app = ARENA_NEW(arena, struct app_folder);
    text_list programs = {0};
    if (!app_folder_read(examiner->world, path, app, &programs, &examiner->examination->doubts))
        return text_format(arena, "`%s` holds more than %d files; name a folder inside it", path,
                           APP_FOLDER_MAX_ENTRIES);
    VEC_EACH (program, programs)
        examine_binary(examiner, app, *program + strlen(path) + !text_equal(path, "/"), *program);
    if (!programs.count)
        doubt(examiner, path, "no binary in it uses CUDA");
    return NULL;
}

static const char *examine_imports(struct examiner *examiner, const struct python *python,
                                   text_list modules)
{
    const struct world *world = examiner->world;
    struct simulation *simulation = new_simulation(examiner, NULL);
    struct import import =
        import_prepare(simulation, python, text_join(world->arena, modules, ","));
    VEC_EACH (module, modules) {
        const char *found = python_find_module(world, python, *module);
        const struct framework *framework = framework_named(*module);
        if (!found && framework)
            return text_format(world->arena, "`%s` has no module `%s`", python->executable,
                               *module);
        if (!framework)
            simulation_doubt(simulation, *module,
                             found ? "what its import loads is not known"
                                   : "no such module was found");
        else if (!tree_is_folder(world->tree, found))
            simulation_doubt(simulation, found,
                             text_format(world->arena, "it hides the package `%s`", *module));
        else
            import_framework(import, framework, found);
    }
    import_finish(import);
    finish(examiner, simulation);
    return NULL;
}

static const char *examine_python(struct examiner *examiner, struct python_start start,
                                  text_list imports)
{
    const struct world *world = examiner->world;
    struct python *python = ARENA_NEW(world->arena, struct python);
    python_read(world, start, python);
    examiner->examination->subject =
        text_format(world->arena, "python %s", python->tag + strlen("python"));
    examiner->examination->path = python->venv ? python->venv : python->prefix;
    const char *active = world_variable(world, "CONDA_PREFIX");
    if (!python->venv &&
        tree_exists(world->tree, path_join(world->arena, python->prefix, "conda-meta")) &&
        !(text_is_set(active) && tree_find(world->tree, world_path(world, active)) ==
                                     tree_find(world->tree, python->prefix)))
        examiner->examination->inactive_conda = python->prefix;
    VEC_EACH (open, python->doubts)
        doubt(examiner, open->what, open->reason);
    if (!is_for_glibc(examiner, start.executable))
        return NULL;
    if (imports.count)
        return examine_imports(examiner, python, imports);
    text_list titles = {0};
    for (const struct framework *const *framework = FRAMEWORKS; *framework; framework++) {
        const char *module = (*framework)->module;
        VEC_PUSH(world->arena, titles, (*framework)->title);
        if (python_find_module(world, python, module))
            examine_imports(examiner, python, (text_list){&module, 1, 1});
    }
    if (!examiner->examination->processes.count)
        doubt(
            examiner, start.executable,
            text_format(world->arena, "it has none of %s", text_join(world->arena, titles, ", ")));
    return NULL;
}

static struct toolkit toolkit_in(const struct world *world, const char *folder)
{
    // Debian's own toolkit has /usr as its root.
    static const char *const patterns[] = {"lib*/libcudart.so*", "lib/*-linux-gnu/libcudart.so*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        text_list files = tree_glob(world->tree, folder, patterns[i]);
        VEC_EACH (file, files) {
            struct binary *binary = binary_at(world->tree, *file);
            if (binary && identity_is(binary_identity(binary), "cudart"))
                return (struct toolkit){folder, *file, binary_identity(binary)->version};
        }
    }
    return (struct toolkit){0};
}

static struct toolkit find_toolkit(const struct world *world)
{
    struct arena *arena = world->arena;
    const char *nvcc = world_find_command(world, "nvcc");
    if (nvcc)
        return toolkit_in(
            world, path_parent(arena, path_parent(arena, tree_find(world->tree, nvcc)->path)));
    const char *folders[] = {world_variable(world, "CUDA_HOME"), "/usr/local/cuda", "/opt/cuda"};
    struct toolkit toolkit = {0};
    for (size_t i = 0; !toolkit.cudart && i < COUNT_OF(folders); i++) {
        if (text_is_set(folders[i]))
            toolkit = toolkit_in(world, world_path(world, folders[i]));
    }
    return toolkit;
}

static void examine_machine(struct examiner *examiner)
{
    const struct world *world = examiner->world;
    struct examination *examination = examiner->examination;
    examination->toolkit = find_toolkit(world);
    VEC_EACH (process, examination->processes) {
        if (process->uses_cuda)
            return;
    }
    const char *start =
        examination->toolkit.cudart ? examination->toolkit.cudart : loader_of_tree(world->tree);
    bool has_cuda = examination->toolkit.cudart || world->host.gpus.count ||
                    version_known(world->host.module) || world->host.has_control_node;
    if (!start || !has_cuda) {
        doubt(examiner, "this machine", "it shows no NVIDIA GPU, driver or toolkit");
        return;
    }
    struct simulation *simulation = new_simulation(examiner, NULL);
    simulation_start(simulation, "machine", start);
    simulation->process.uses_cuda = simulation->process.is_machine = true;
    finish(examiner, simulation);
}

static const char *examine_target(struct examiner *examiner, const struct target *target,
                                  text_list imports)
{
    struct arena *arena = examiner->world->arena;
    struct examination *examination = examiner->examination;
    examination->path = target->path;
    examination->doubts = target->doubts;
    if (target->kind == TARGET_PYTHON)
        return examine_python(examiner, target->python, imports);
    if (imports.count)
        return text_format(arena, "--import needs a Python, and `%s` is not one", target->path);
    if (target->kind == TARGET_FOLDER) {
        examination->subject = "folder";
        return examine_folder(examiner, target->path);
    }
    if (target->kind == TARGET_BINARY) {
        examination->subject =
            binary_header(binary_at(examiner->world->tree, target->path))->is_program ? "program"
                                                                                      : "library";
        examine_binary(examiner, NULL, path_name(target->path), target->path);
        return NULL;
    }
    examination->subject = "script";
    const char *folder = path_parent(arena, tree_find(examiner->world->tree, target->path)->path);
    if (regex_first(arena, "(?i)\\A(s?bin|executables|scripts)\\z", path_name(folder)))
        folder = path_parent(arena, folder);
    doubt(examiner, target->path,
          text_format(arena,
                      "it is a script, and what it starts cannot be read from it; try its folder: "
                      "cudawhy check %s",
                      text_shell_word(arena, folder)));
    return NULL;
}

const char *examine(const struct world *world, const struct question *question,
                    struct examination *examination)
{
    *examination = (struct examination){.subject = "machine", .host = world->host};
    struct target target;
    const char *error = target_resolve(world, question->target, &target);
    struct world *inside = ARENA_NEW(world->arena, struct world);
    *inside = *world;
    inside->environment = target.environment;
    examination->is_kernel = target.is_kernel;
    struct examiner examiner = {inside, {.world = inside}, examination};
    if (!error)
        error = examine_target(&examiner, &target, question->imports);
    if (question->target || question->imports.count)
        return error;
    if (error)
        doubt(&examiner, "Python", error);
    examine_machine(&examiner);
    return NULL;
}
