#include "base/path.h"
#include "report/rows.h"
#include "report/text.h"
#include "rules/rules.h"

#include <string.h>

enum { MAX_UNUSED_FOLDERS = 6 };

static enum mark mark_for(const struct rule_context *context, const char *subject,
                          enum mark otherwise)
{
    VEC_EACH (finding, context->findings) {
        if ((*finding)->severity != SEVERITY_NOTE && finding_is_about(*finding, subject) &&
            otherwise != MARK_BAD)
            otherwise = (*finding)->severity == SEVERITY_ERROR ? MARK_BAD : MARK_WARNING;
    }
    return otherwise;
}

static const char *route_of(struct arena *arena, const struct library *library)
{
    const char *route = library->is_observed ? "observed" : library_route_words(library).in_row;
    const char *owner = library->owner.is_nobody ? "from no package" : library->owner.manager;
    return owner ? text_format(arena, "%s, %s", owner, route) : route;
}

static void print_library(struct terminal *terminal, const struct rule_context *context,
                          const struct library *library, enum mark mark)
{
    const struct components_row *component = library->identity.component;
    const char *title =
        component && library_is_loaded(library) ? component->title : path_name(library->name);
    if (library->is_replaced)
        print_row(terminal, mark, title, "", "replaced since it was loaded", NULL);
    else if (library->is_observed && !library_is_loaded(library))
        print_row(terminal, MARK_UNKNOWN, title, "", "loaded, and cannot be read now", NULL);
    else if (!library_is_loaded(library))
        print_row(terminal, mark_for(context, library->name, MARK_BAD), title, "",
                  library->problem ? library->problem : "not found", NULL);
    else
        print_row(terminal, mark, title, library->version.text,
                  short_folder(terminal, path_parent(terminal->arena, library->path)),
                  route_of(terminal->arena, library));
}

// The row shows the file that decides which release runs.
static void print_cudnn(struct terminal *terminal, const struct rule_context *context)
{
    cudnn_list cudnns = loaded_cudnns(context);
    VEC_EACH (cudnn, cudnns) {
        bool agree = text_equal(cudnn->front->version.text, cudnn->core->version.text);
        enum mark mark =
            mark_for(context, cudnn->core->name, mark_for(context, cudnn->front->name, MARK_GOOD));
        print_library(terminal, context, agree ? cudnn->front : cudnn->core, mark);
    }
}

// A sound library other than the runtime and cuDNN gets no row of its own, only a mention.
static void print_libraries(struct terminal *terminal, const struct rule_context *context)
{
    struct arena *arena = terminal->arena;
    const struct process *process = context->process;
    VEC_EACH (runtime, process->runtimes) {
        if (runtime->is_static)
            print_row(terminal, MARK_GOOD, "cudart", runtime->cuda.text,
                      text_format(arena, "linked into %s", path_name(runtime->path)), NULL);
    }
    text_list sound = {0};
    VEC_EACH (library, process->libraries) {
        if (library_is_loaded(library) && identity_is(&library->identity, "cudart"))
            print_library(terminal, context, library, mark_for(context, library->name, MARK_GOOD));
    }
    print_cudnn(terminal, context);
    VEC_EACH (library, process->libraries) {
        bool has_row = library == context->driver.library ||
                       (library_is_loaded(library) && (identity_is(&library->identity, "cudart") ||
                                                       identity_is(&library->identity, "cudnn")));
        enum mark mark = mark_for(context, library->name, MARK_GOOD);
        if (!has_row && mark != MARK_GOOD)
            print_library(terminal, context, library, mark);
        else if (!has_row && library->path && library->identity.component &&
                 table_has(library->identity.component->getter))
            text_list_add_once(arena, &sound, library_title(arena, library));
    }
    if (sound.count) {
        terminal_tab(terminal, 2);
        terminal_put(terminal, GREEN, terminal->unicode ? "\u2713 " : "+ ");
        terminal_put_wrapped(terminal, PLAIN, text_join(arena, sound, ", "), TITLE_COLUMN);
    }
}

static void print_driver(struct terminal *terminal, const struct rule_context *context)
{
    const struct driver *driver = &context->driver;
    const struct library *library = driver->library;
    if (!library)
        return;
    const char *state = library->is_replaced ? "replaced since it was loaded"
                        : library->is_observed && !library_is_loaded(library)
                            ? "loaded, and cannot be read now"
                        : library->status == LOAD_UNKNOWN  ? "not among these files"
                        : library->status == LOAD_UNUSABLE ? "cannot be loaded"
                        : !library_is_loaded(library)      ? "not found"
                        : library->identity.is_stub        ? "NVIDIA's stub for linking"
                                                           : "which CUDA it runs is not known";
    if (version_known(driver->cuda))
        state =
            text_format(terminal->arena, "runs CUDA %s %s",
                        driver->cuda_is_lower_bound ? "at least to" : "up to", driver->cuda.text);
    const char *route =
        library->path ? route_of(terminal->arena, library)
        : library->status == LOAD_ASSUMED && version_known(context->host->assumed_driver)
            ? "assumed"
            : NULL;
    print_row(
        terminal,
        mark_for(context, library->name, version_known(driver->cuda) ? MARK_GOOD : MARK_UNKNOWN),
        driver->is_compat ? "compat driver" : "driver", driver->version.text, state, route);
    const struct mac *mac = &context->host->mac;
    if (mac->display)
        print_row(terminal, MARK_NONE, "display", "",
                  text_format(terminal->arena, "%s driver %s",
                              mac->display_is_nvidias ? "NVIDIA's web" : "Apple's", mac->display),
                  NULL);
}

static void print_gpus(struct terminal *terminal, const struct rule_context *context)
{
    static const char *const fits[] = {
        [FIT_NOT_JUDGED] = "the program contains no GPU code",
        [FIT_NATIVE] = "has code for this GPU",
        [FIT_THROUGH_PTX] = "the driver must compile the code first",
        [FIT_PARTLY] = "only some kernels have code for this GPU",
        [FIT_NONE] = "has no code for this GPU",
    };
    for (size_t i = 0, same = 1; i < context->gpus.count; i += same) {
        const struct seen_gpu *seen = &context->gpus.items[i];
        const struct gpu *gpu = seen->gpu;
        for (same = 1; i + same < context->gpus.count &&
                       text_equal(seen[same].gpu->name, gpu->name) &&
                       seen[same].is_hidden == seen->is_hidden;)
            same++;
        const char *name =
            gpu->name + (text_starts_with(gpu->name, "NVIDIA ") ? strlen("NVIDIA ") : 0);
        name += text_starts_with(name, "GeForce ") ? strlen("GeForce ") : 0;
        bool known = version_known(gpu->cc);
        if (!known && context->process->is_logged)
            continue;
        // A finding about the driver may stand in for the one about this GPU's code.
        enum mark usual = seen->fit == FIT_NONE         ? MARK_BAD
                          : seen->fit > FIT_NATIVE      ? MARK_WARNING
                          : context->process->is_logged ? MARK_NONE
                          : known && !seen->is_hidden   ? MARK_GOOD
                                                        : MARK_UNKNOWN;
        enum mark found = mark_for(context, gpu->name, MARK_GOOD);
        print_row(terminal, found != MARK_GOOD ? found : usual,
                  same > 1 ? text_format(terminal->arena, "%zu x %s", same, name)
                  : text_starts_with(name, "sm_") ? "GPU"
                                                  : name,
                  known ? text_format(terminal->arena, "sm_%d%d", gpu->cc.part[0], gpu->cc.part[1])
                        : "",
                  seen->is_hidden ? "hidden by CUDA_VISIBLE_DEVICES"
                  : known && context->process->is_logged && !seen->fit ? ""
                  : known                                              ? fits[seen->fit]
                          : "compute capability not known",
                  NULL);
    }
}

static void print_build(struct terminal *terminal, const struct build *build)
{
    struct arena *arena = terminal->arena;
    terminal_tab(terminal, 2);
    terminal_put_within(
        terminal, BOLD,
        text_format(arena, "%s %s", build->module, build->release ? build->release : ""), 36);
    terminal_tab(terminal, VERSION_COLUMN);
    const char *built = build->is_cpu_only ? "built without CUDA"
                        : build->other_vendor
                            ? text_format(terminal->arena, "built for %s", build->other_vendor)
                        : build->compiles_its_kernels || build->is_general || !build->folder
                            ? ""
                            : "built for an unknown CUDA";
    if (version_known(build->cuda))
        built = text_format(arena, "built for CUDA %s", build->cuda.text);
    if (version_known(build->cudnn))
        built =
            text_format(arena, "%s cuDNN %s",
                        *built ? text_format(arena, "%s,", built) : "built for", build->cudnn.text);
    terminal_put_within(terminal, PLAIN, built, 48);
    if (build->owner.manager) {
        terminal_tab(terminal, ROUTE_COLUMN);
        terminal_put(terminal, DIM, build->owner.manager);
    }
    terminal_end_line(terminal);
}

void text_print_differences(struct terminal *terminal, const struct process *process)
{
    struct arena *arena = terminal->arena;
    if (process->observation && !process->is_unpredicted && !process->differences.count) {
        terminal_tab(terminal, 2);
        terminal_put_wrapped(terminal, DIM, "all that it was seen to load is as predicted",
                             TITLE_COLUMN);
    }
    VEC_EACH (difference, process->differences) {
        const char *loaded = difference->observed ? difference->observed : "nothing";
        const char *foreseen = difference->predicted ? difference->predicted : "nothing";
        terminal_tab(terminal, 2);
        terminal_put_wrapped(terminal, PLAIN,
                             text_format(arena,
                                         "differs: for `%s` it loaded %s, and %s was predicted",
                                         difference->name, loaded, foreseen),
                             TITLE_COLUMN);
    }
}

// Whether the folder of the file at `path` gives a process one of its CUDA libraries.
static bool supplies_any(struct arena *arena, const struct diagnosis *diagnosis, const char *path)
{
    const char *folder = path_parent(arena, path);
    VEC_EACH (process, diagnosis->examination.processes) {
        VEC_EACH (library, process->libraries) {
            if (library->identity.component && path_is_under(library->path, folder) &&
                !strchr(library->path + strlen(folder) + 1, '/'))
                return true;
        }
    }
    return false;
}

static void print_unused(struct terminal *terminal, const struct diagnosis *diagnosis)
{
    text_list folders = {0};
    VEC_EACH (copy, diagnosis->unused) {
        if (!supplies_any(terminal->arena, diagnosis, (*copy)->path))
            text_list_add_once(terminal->arena, &folders, short_folder(terminal, (*copy)->folder));
    }
    if (folders.count > MAX_UNUSED_FOLDERS) {
        folders.items[MAX_UNUSED_FOLDERS - 1] =
            text_format(terminal->arena, "and %zu more", folders.count - MAX_UNUSED_FOLDERS + 1);
        folders.count = MAX_UNUSED_FOLDERS;
    }
    if (folders.count) {
        terminal_tab(terminal, 2);
        terminal_put_wrapped(
            terminal, DIM,
            text_format(terminal->arena, "not used: %s", text_join(terminal->arena, folders, ", ")),
            TITLE_COLUMN);
    }
}

// A package that only joins another's process gets one line.
static void print_briefly(struct terminal *terminal, const struct outcome *outcome)
{
    static const enum mark marks[] = {[VERDICT_OK] = MARK_GOOD,
                                      [VERDICT_UNKNOWN] = MARK_UNKNOWN,
                                      [VERDICT_WARNING] = MARK_WARNING,
                                      [VERDICT_BROKEN] = MARK_BAD};
    const struct process *process = outcome->context.process;
    const struct build *build = &process->builds.items[process->builds.count - 1];
    enum mark mark = outcome->is_set_aside && outcome->verdict != VERDICT_OK
                         ? MARK_UNKNOWN
                         : marks[outcome->verdict];
    print_row(terminal, mark, build->module, build->release ? build->release : "",
              process->is_incidental ? "there for other packages"
                                     : text_format(terminal->arena, "imported after %s",
                                                   process->builds.items[0].module),
              NULL);
}

static void print_toolchain(struct terminal *terminal, const struct rule_context *context,
                            const struct toolchain *toolchain)
{
    const struct compiler *compilers[] = {&toolchain->nvcc, &toolchain->host};
    print_at(terminal, 2, BOLD, "a build from source");
    for (size_t i = 0; i < (toolchain->nvcc.path ? 2 : 1); i++) {
        const struct compiler *compiler = compilers[i];
        const char *title = !i ? "nvcc" : compiler->is_clang ? "clang" : "gcc";
        enum mark mark = !compiler->path                    ? MARK_BAD
                         : version_known(compiler->version) ? MARK_GOOD
                                                            : MARK_UNKNOWN;
        print_row(terminal, mark_for(context, i ? "host compiler" : "nvcc", mark), title,
                  compiler->version.text,
                  compiler->path ? from_home(terminal, compiler->path) : "not found",
                  compiler->chosen_by
                      ? text_format(terminal->arena, "through %s", compiler->chosen_by)
                      : NULL);
    }
    if (toolchain->nvcc.path)
        print_row(
            terminal, mark_for(context, "cudnn.h", toolchain->cudnn_header ? MARK_GOOD : MARK_NONE),
            "cudnn.h", toolchain->cudnn.text,
            toolchain->cudnn_header ? from_home(terminal, toolchain->cudnn_header) : "not found",
            NULL);
}

// A log shows a layer or two, and seldom that one is sound.
static void print_logged(struct terminal *terminal, const struct rule_context *context)
{
    VEC_EACH (build, context->process->builds) {
        if (build->release || version_known(build->cuda))
            print_build(terminal, build);
    }
    VEC_EACH (library, context->process->libraries) {
        enum mark mark = mark_for(context, library->name, MARK_NONE);
        if (library == context->driver.library)
            print_row(
                terminal, mark, "driver", library->version.text,
                version_known(context->driver.cuda) && !context->driver.cuda_is_lower_bound
                    ? text_format(terminal->arena, "runs CUDA up to %s", context->driver.cuda.text)
                    : "",
                NULL);
        else if (version_known(library->version))
            print_row(terminal, mark, library->identity.component->title, library->version.text, "",
                      NULL);
    }
    print_gpus(terminal, context);
}

// In a folder, that is a path without its drive.
static const char *spelled_id(struct terminal *terminal, const struct rule_context *context)
{
    const char *id = context->process->id;
    return context->host->kind == HOST_WINDOWS
               ? text_join(terminal->arena, text_split(terminal->arena, id, "/"), "\\")
               : id;
}

static void print_process(struct terminal *terminal, const struct diagnosis *diagnosis,
                          const struct outcome *outcome)
{
    const struct examination *examination = &diagnosis->examination;
    const struct process *process = outcome->context.process;
    bool is_first = outcome == diagnosis->outcomes.items;
    if (process->is_logged) {
        print_logged(terminal, &outcome->context);
        return;
    }
    if (process->is_build) {
        print_toolchain(terminal, &outcome->context, &examination->toolchain);
        return;
    }
    if (process->observation && !is_first && !process->uses_cuda && !process->differences.count &&
        !outcome->context.findings.count)
        return;
    if (!is_first && !process->observation && process->builds.count &&
        (process->is_incidental || process->builds.items[0].is_implied)) {
        print_briefly(terminal, outcome);
        return;
    }
    if (text_equal(examination->subject, "folder") || process->observation ||
        (!is_first && examination->processes.items[0].has_back_ends) ||
        (process->is_machine && examination->path)) {
        terminal_tab(terminal, 2);
        terminal_put_within(terminal, BOLD,
                            process->is_machine
                                ? "the machine's own toolkit and driver"
                                : text_format(terminal->arena, "%s%s",
                                              spelled_id(terminal, &outcome->context),
                                              outcome->is_set_aside ? " (not chosen)" : ""),
                            TERMINAL_COLUMNS - 2);
        terminal_end_line(terminal);
    }
    if (outcome->is_set_aside)
        return;
    VEC_EACH (build, process->builds)
        print_build(terminal, build);
    print_libraries(terminal, &outcome->context);
    print_driver(terminal, &outcome->context);
    print_gpus(terminal, &outcome->context);
    text_print_differences(terminal, process);
}

void text_print_picture(struct terminal *terminal, const struct diagnosis *diagnosis)
{
    const struct examination *examination = &diagnosis->examination;
    terminal_put_within(terminal, BOLD, examination->subject, 24);
    if (examination->path) {
        terminal_tab(terminal, terminal->column + 2);
        terminal_put_within(terminal, PLAIN, from_home(terminal, examination->path),
                            TERMINAL_COLUMNS - terminal->column);
    }
    terminal_end_line(terminal);
    VEC_EACH (outcome, diagnosis->outcomes)
        print_process(terminal, diagnosis, outcome);
    print_unused(terminal, diagnosis);
}
