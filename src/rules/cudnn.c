// Are cuDNN's files of one release, and is it one that the program accepts?
#include "base/path.h"
#include "knowledge/libraries.h"
#include "rules/advice.h"
#include "rules/rules.h"

enum { MAX_PARTS_NOTED = 2 };

static bool is_loaded_cudnn(const struct library *library)
{
    return identity_is(&library->identity, "cudnn") && library_is_loaded(library);
}

// The major that was asked for, which a link made by hand can set apart from the one that came.
static int family_of(const struct library *library)
{
    struct version asked = library_name_version(path_name(library->name));
    return version_known(asked) ? asked.part[0] : library->version.part[0];
}

cudnn_list loaded_cudnns(const struct rule_context *context)
{
    cudnn_list cudnns = {0};
    VEC_EACH (library, context->process->libraries) {
        const char *part = library->identity.cudnn_part;
        bool is_core = text_equal(part, "graph") || text_equal(part, "ops_infer");
        if (!is_loaded_cudnn(library) || (part && !is_core))
            continue;
        struct cudnn *same = NULL;
        VEC_EACH (cudnn, cudnns)
            same = cudnn->core->version.part[0] == library->version.part[0] ? cudnn : same;
        if (!same)
            VEC_PUSH(context->arena, cudnns, (struct cudnn){library, library});
        else if (is_core && !same->core->identity.cudnn_part)
            same->core = library;
        else if (!is_core && same->front->identity.cudnn_part)
            same->front = library;
    }
    return cudnns;
}

static bool is_part_of(const struct library *part, const struct library *core)
{
    return is_loaded_cudnn(part) && part->identity.cudnn_part &&
           family_of(part) == core->version.part[0];
}

// A file name or a package may be what is wrong, so neither is evidence of a mix.
static struct version read_version(const struct library *library)
{
    bool is_read = library->version_from == VERSION_FROM_BYTES ||
                   library->version_from == VERSION_FROM_SIBLING;
    return is_read ? library->version : library->identity.version;
}

static bool accepts(const struct build *build, struct version loaded)
{
    struct version built = version_cut(build->cudnn, 2);
    if (version_differs(version_cut(built, 1), loaded))
        return false;
    bool same_minor = build->cudnn_demand == CUDNN_SAME_MINOR || built.part[0] < 7;
    return same_minor ? !version_differs(loaded, built) : !version_below(loaded, built);
}

bool cudnn_front_is_alone(const struct library *front)
{
    return front && (text_starts_with(path_name(front->name), "libcudnn-") ||
                     text_contains(front->path, "/ctranslate2/cudnn64_"));
}

static void explain_mix(struct rule_context *context, struct finding *finding,
                        const struct library *front, const struct library *stray)
{
    const char *folder = path_parent(context->arena, stray->opened_as);
    if (stray->system == SYSTEM_WINDOWS && stray->by_dlopen &&
        !text_equal(folder, path_parent(context->arena, front->opened_as))) {
        const char *own = path_parent(context->arena, front->path);
        add_evidence(context, finding,
                     "`%s` opens its parts by name, and Windows does not look beside it first",
                     path_name(front->name));
        add_fix(context, finding,
                advise_folders(context,
                               CURE_TEXT(context, "search-first", "what", "cuDNN's own folder"),
                               (text_list){&own, 1, 1}));
        add_fix(context, finding, advise_dropping(context, stray));
        return;
    }
    if (stray->found_by == FOUND_BY_ENV &&
        !text_equal(folder, path_parent(context->arena, front->opened_as))) {
        add_evidence(context, finding,
                     "`%s` opens `%s` by name, and `%s` is searched before its own folder",
                     path_name(front->name), stray->name, folder);
        add_fix(context, finding, advise_dropping(context, stray));
        return;
    }
    if (!text_equal(folder, path_parent(context->arena, front->opened_as))) {
        VEC_EACH (attempt, stray->attempts) {
            if (attempt->passed_over)
                add_evidence(context, finding, "`%s` %s", attempt->path, attempt->passed_over);
        }
        add_evidence(context, finding, "no usable `%s` is beside `%s`, so it is taken from `%s`",
                     stray->stem, path_name(front->name), folder);
    }
    add_fix(context, finding,
            fix_wanting(CURE(context, "reinstall-whole", "folder",
                             path_parent(context->arena, front->path)),
                        (struct wanted_package){WANTED_REINSTALL, .library = front}));
}

// Parts that agree with one another pass cuDNN's own check, and newer ones have all that an older
// front asks for; that may well run. A front that came alone is meant for any release's parts.
static enum severity mix_severity(const struct process *process, const struct library *front,
                                  const struct library *core)
{
    bool may_run = front != core && (cudnn_front_is_alone(front) ||
                                     version_below(read_version(front), read_version(core)));
    VEC_EACH (part, process->libraries) {
        if (is_part_of(part, core))
            may_run &= !version_differs(read_version(part), read_version(core));
    }
    return may_run ? SEVERITY_WARNING : SEVERITY_ERROR;
}

// Returns whether the mix is an error, which then explains any other fault of this cuDNN.
static bool judge_mix(struct rule_context *context, const struct cudnn *cudnn)
{
    const struct process *process = context->process;
    const struct library *core = cudnn->core;
    const struct library *front = read_version(cudnn->front).count >= 2 ? cudnn->front : core;
    if (cudnn_front_is_alone(front) && !version_below(read_version(core), read_version(front)) &&
        mix_severity(process, front, core) == SEVERITY_WARNING)
        return false;
    struct finding *finding = NULL;
    const struct library *first_stray = NULL;
    VEC_EACH (part, process->libraries) {
        if (!is_part_of(part, core) || !version_differs(read_version(part), read_version(front)))
            continue;
        if (!finding) {
            first_stray = part;
            finding =
                add_finding(context,
                            KEY("cudnn-mixed", front->path ? front->path : front->version.text,
                                part->version.text),
                            mix_severity(process, front, core),
                            "two releases of cuDNN are mixed: %s will load parts of %s",
                            front->version.text, part->version.text);
            add_library_evidence(context, finding, front);
        }
        if (finding->evidence.count <= MAX_PARTS_NOTED)
            (part == first_stray ? add_library_evidence : add_library_detail)(context, finding,
                                                                              part);
    }
    if (finding)
        explain_mix(context, finding, front, first_stray);
    return finding && finding->severity == SEVERITY_ERROR;
}

const char *cudnn_demand_text(struct arena *arena, const struct build *build)
{
    struct version built = version_cut(build->cudnn, 2);
    if (built.count < 2 || build->cudnn_demand == CUDNN_SAME_MINOR || built.part[0] < 7)
        return text_format(arena, "%s", built.text);
    return text_format(arena, "%s or a later %d.x", built.text, built.part[0]);
}

static void advise_accepted_copy(struct rule_context *context, struct finding *finding,
                                 const struct build *build, const struct library *front)
{
    VEC_EACH (copy, front->copies) {
        if (copy->identity.version.count < 2 || !accepts(build, copy->identity.version))
            continue;
        add_evidence(context, finding, "`%s` is %s, but %s", copy->path,
                     copy->identity.version.text, copy->reason);
        if (!finding->fixes.count)
            add_fix(context, finding, advise_copy(context, front, copy));
    }
    if (front->found_by == FOUND_BY_RPATH && front->system == SYSTEM_LINUX)
        add_evidence(context, finding,
                     "a built-in path is searched before LD_LIBRARY_PATH and ldconfig's list, so "
                     "neither can change this");
    add_fix(context, finding, advise_package(context, front, version_cut(build->cudnn, 2)));
}

static void report_refused(struct rule_context *context, const struct build *build,
                           const struct library *front, const struct library *core)
{
    bool only_minor = core->version.part[0] == build->cudnn.part[0];
    bool is_checked =
        build->cudnn_demand == CUDNN_NOT_OLDER || build->cudnn_demand == CUDNN_SAME_MINOR;
    bool certain = (is_checked || !only_minor) && !build->cudnn_is_doubtful &&
                   core->version_from != VERSION_FROM_NAME;
    struct finding *finding =
        add_finding(context,
                    KEY("cudnn-mismatch", core->version.text,
                        RULE_TEXT(context, "%s %s", build->module, build->cudnn.text)),
                    certain ? SEVERITY_ERROR : SEVERITY_WARNING,
                    "cuDNN %s is loaded, but %s needs %s", core->version.text,
                    build_name(context->arena, build), cudnn_demand_text(context->arena, build));
    finding->package = build;
    add_subject(context, finding, front->name);
    add_library_evidence(context, finding,
                         text_equal(core->version.text, front->version.text) ? front : core);
    add_detail(context, finding, "%s was built against %s, according to %s", build->title,
               build->cudnn.text, build->cudnn_from);
    if (only_minor && version_below(build->cudnn, core->version))
        add_evidence(context, finding, "a %s this old refuses even a newer minor release",
                     build->cudnn.part[0] < 7 ? "cuDNN" : build->title);
    advise_accepted_copy(context, finding, build, front);
}

static void note_mxnet_messages(struct rule_context *context, const struct build *build,
                                const struct library *core)
{
    bool differs = core && version_differs(core->version, build->cudnn);
    if (!differs && !version_below(build->cudnn, version_parse("7.6")))
        return;
    struct finding *finding =
        add_finding(context, KEY("harmless-message", build->module, "cudnn"), SEVERITY_NOTE,
                    "%s will print \"%s\", and go on", build->title,
                    differs ? "cuDNN lib mismatch" : "Upgrade advisory");
    if (differs)
        add_evidence(context, finding,
                     "it was built against cuDNN %s and loads %s; any difference is logged",
                     build->cudnn.text, core->version.text);
    else
        add_evidence(
            context, finding,
            "that is about the cuDNN it was built against, %s, and not about the one installed",
            build->cudnn.text);
    if (context->process->idle_cudnns.count) {
        const struct copy *idle = context->process->idle_cudnns.items;
        const int *part = build->cudnn.part;
        add_evidence(
            context, finding,
            "it prints that version as %lld; cuDNN %s in `%s` is not used at all, since %s "
            "has its own linked in",
            1000LL * part[0] + 100LL * part[1] + part[2], idle->identity.version.text, idle->folder,
            build->title);
    }
    add_fix(context, finding,
            advise_variable(context, CURE_TEXT(context, "silence-mxnet"),
                            "MXNET_CUDNN_LIB_CHECKING", "0"));
}

static const char *last_cudnn_for(struct version cuda)
{
    const char *last = NULL;
    FOR_EACH_ROW (row, cudnn_releases)
        last = text_equal(row->cuda_build, cuda.text) ? row->cudnn : last;
    return last;
}

// Each build for a Mac is for one CUDA minor. Elsewhere a neighbour's is common, and works.
static void judge_cuda_of(struct rule_context *context, const struct build *build,
                          const struct library *front, const struct library *core)
{
    bool minor_counts = core->system == SYSTEM_MACOS;
    if (!version_differs(version_cut(core->identity.cuda, minor_counts ? 2 : 1), build->cuda) ||
        has_fault_about(context, front->name))
        return;
    struct finding *finding = add_finding(
        context, KEY("framework-mismatch", core->version.text, build->module), SEVERITY_WARNING,
        "the cuDNN that loads is built for CUDA %s, but %s is built for CUDA %s",
        core->identity.cuda.text, build_name(context->arena, build), build->cuda.text);
    add_library_evidence(context, finding, core);
    add_detail(context, finding,
               "the builds of one release for different CUDA versions share their file names");
    finding->package = build;
    const char *last = minor_counts ? last_cudnn_for(build->cuda) : NULL;
    add_fix(context, finding,
            fix_wanting(CURE(context, "cudnn-for-cuda", "want", last, "cuda",
                             last ? build->cuda.text : version_cut(build->cuda, 1).text),
                        (struct wanted_package){WANTED_LIBRARY, .library = front}));
    if (minor_counts)
        add_fix(context, finding,
                CURE(context, "rebuild-framework", "package", build->title, "cuda",
                     core->identity.cuda.text));
}

static void judge_fit(struct rule_context *context, const struct build *build,
                      const struct library *front, const struct library *core)
{
    if (!accepts(build, core->version)) {
        report_refused(context, build, front, core);
    } else if ((build->cudnn.count < 2 || core->version.count < 2) &&
               build->cudnn_demand != CUDNN_UNCHECKED) {
        add_doubt(
            context, core->path,
            RULE_TEXT(
                context,
                "only the major version of cuDNN could be compared with what %s was built against",
                build->title));
    } else if (text_equal(core->version.text, "9.10.0") &&
               version_differs(core->version, build->cudnn)) {
        struct finding *finding = add_finding(
            context, KEY("cudnn-mismatch", core->version.text, NULL), SEVERITY_WARNING,
            "cuDNN 9.10.0 is not compatible with programs built against another release");
        add_library_evidence(context, finding, core);
        add_fix(context, finding, advise_package(context, front, version_parse("9.10.2")));
    }
    judge_cuda_of(context, build, front, core);
}

// A link made by hand gets another major past the loader, which does not compare SONAMEs.
static void judge_name(struct rule_context *context, const struct library *front)
{
    struct version asked = version_cut(library_name_version(path_name(front->name)), 1);
    if (!version_differs(asked, front->version) || has_fault_about(context, front->name))
        return;
    struct finding *finding = add_finding(
        context, KEY("cudnn-mismatch", front->version.text, front->name), SEVERITY_ERROR,
        "cuDNN %s is loaded under the name of cuDNN %s", front->version.text, asked.text);
    add_library_evidence(context, finding, front);
    add_evidence(context, finding,
                 "it is opened as `%s`, and one major version of cuDNN cannot replace another",
                 front->opened_as);
    add_fix(context, finding, advise_package(context, front, asked));
}

// JAX refuses this pair outright; the fault that it guards against is cuDNN's.
static void judge_with_cublas(struct rule_context *context, const struct cudnn *cudnn)
{
    const struct library *cublas = process_library(context->process, "cublaslt");
    size_t visible = 0;
    VEC_EACH (seen, context->gpus)
        visible += !seen->is_hidden;
    struct version release = cudnn->core->version;
    if (visible < 2 || release.part[0] != 9 || !version_below(release, version_parse("9.10.1")) ||
        wrong_cudnn_finding(context) || !library_is_loaded(cublas) || cublas->version.count < 2 ||
        version_below(cublas->version, version_parse("12.9")))
        return;
    struct finding *finding =
        add_finding(context, KEY("cudnn-mismatch", release.text, cublas->version.text),
                    SEVERITY_WARNING, "cuDNN %s is known to fail with cuBLAS %s on several GPUs",
                    release.text, cublas->version.text);
    add_library_evidence(context, finding, cudnn->core);
    add_fix(context, finding, advise_package(context, cudnn->front, version_parse("9.10.2")));
}

struct finding *wrong_cudnn_finding(const struct rule_context *context)
{
    VEC_EACH (finding, context->findings) {
        bool is_about_cudnn = (*finding)->subjects.count &&
                              library_name_starts((*finding)->subjects.items[0], "libcudnn");
        if (is_about_cudnn && (text_starts_with((*finding)->key.code, "cudnn-") ||
                               text_equal((*finding)->key.code, "framework-mismatch")))
            return *finding;
    }
    return NULL;
}

// The cuDNN of the major that the framework asks for; the only one, if it does not say which.
static const struct cudnn *cudnn_of(const struct build *build, cudnn_list cudnns)
{
    VEC_EACH (cudnn, cudnns) {
        if (family_of(cudnn->front) == build->cudnn.part[0])
            return cudnn;
    }
    return cudnns.count == 1 && !build->is_cpu_only ? cudnns.items : NULL;
}

void judge_cudnn(struct rule_context *context)
{
    cudnn_list cudnns = loaded_cudnns(context);
    VEC_EACH (cudnn, cudnns) {
        bool is_mixed = judge_mix(context, cudnn);
        VEC_EACH (build, context->process->builds) {
            bool is_its_own = family_of(cudnn->front) == build->cudnn.part[0] ||
                              context->process->builds.count == 1;
            if (!is_mixed && is_its_own && cudnn_of(build, cudnns) == cudnn)
                judge_fit(context, build, cudnn->front, cudnn->core);
        }
        judge_name(context, cudnn->front);
        judge_with_cublas(context, cudnn);
    }
    VEC_EACH (build, context->process->builds) {
        const struct cudnn *cudnn = cudnn_of(build, cudnns);
        if (build->cudnn_demand == CUDNN_ONLY_LOGS && !has_fault(context, "cudnn-mismatch"))
            note_mxnet_messages(context, build, cudnn ? cudnn->core : NULL);
    }
}
