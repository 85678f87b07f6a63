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

cudnn_list loaded_cudnns(const struct trial *trial)
{
    cudnn_list cudnns = {0};
    VEC_EACH (library, trial->process->libraries) {
        const char *part = library->identity.cudnn_part;
        bool is_core = text_equal(part, "graph") || text_equal(part, "ops_infer");
        if (!is_loaded_cudnn(library) || (part && !is_core))
            continue;
        struct cudnn *same = NULL;
        VEC_EACH (cudnn, cudnns)
            same = cudnn->core->version.part[0] == library->version.part[0] ? cudnn : same;
        if (!same)
            VEC_PUSH(trial->arena, cudnns, (struct cudnn){library, library});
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

static void explain_mix(struct trial *trial, struct finding *finding, const struct library *front,
                        const struct library *stray)
{
    const char *folder = path_parent(trial->arena, stray->opened_as);
    if (stray->system == SYSTEM_WINDOWS && stray->by_dlopen &&
        !text_equal(folder, path_parent(trial->arena, front->opened_as))) {
        const char *own = path_parent(trial->arena, front->path);
        trial_note(trial, finding,
                   "`%s` opens its parts by name, and Windows does not look beside it first",
                   path_name(front->name));
        trial_advise(trial, finding,
                     advise_folders(trial, "have cuDNN's own folder searched first",
                                    (text_list){&own, 1, 1}));
        trial_advise(trial, finding, advise_dropping(trial, stray));
        return;
    }
    if (stray->found_by == FOUND_BY_ENV &&
        !text_equal(folder, path_parent(trial->arena, front->opened_as))) {
        trial_note(trial, finding,
                   "`%s` opens `%s` by name, and `%s` is searched before its own folder",
                   path_name(front->name), stray->name, folder);
        trial_advise(trial, finding, advise_dropping(trial, stray));
        return;
    }
    if (!text_equal(folder, path_parent(trial->arena, front->opened_as))) {
        VEC_EACH (attempt, stray->attempts) {
            if (attempt->passed_over)
                trial_note(trial, finding, "`%s` %s", attempt->path, attempt->passed_over);
        }
        trial_note(trial, finding, "no usable `%s` is beside `%s`, so it is taken from `%s`",
                   stray->stem, path_name(front->name), folder);
    }
    trial_advise(
        trial, finding,
        (struct fix){.summary = TRIAL_TEXT(trial, "reinstall one release of cuDNN, whole, in `%s`",
                                           path_parent(trial->arena, front->path)),
                     .wish = {WISH_REINSTALL, .library = front},
                     .then = "restart"});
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
static bool judge_mix(struct trial *trial, const struct cudnn *cudnn)
{
    const struct process *process = trial->process;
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
            finding = trial_report(trial, "cudnn-mixed", mix_severity(process, front, core),
                                   "cuDNN %s will load parts of cuDNN %s", front->version.text,
                                   part->version.text);
            trial_note_library(trial, finding, front);
        }
        if (finding->evidence.count <= MAX_PARTS_NOTED)
            trial_note_library(trial, finding, part);
    }
    if (finding)
        explain_mix(trial, finding, front, first_stray);
    return finding && finding->severity == SEVERITY_ERROR;
}

const char *cudnn_demand_text(struct arena *arena, const struct build *build)
{
    struct version built = version_cut(build->cudnn, 2);
    if (built.count < 2 || build->cudnn_demand == CUDNN_SAME_MINOR || built.part[0] < 7)
        return text_format(arena, "%s", built.text);
    return text_format(arena, "%s or a later %d.x", built.text, built.part[0]);
}

static void advise_accepted_copy(struct trial *trial, struct finding *finding,
                                 const struct build *build, const struct library *front)
{
    VEC_EACH (copy, front->copies) {
        if (copy->identity.version.count < 2 || !accepts(build, copy->identity.version))
            continue;
        trial_note(trial, finding, "`%s` is %s, but %s", copy->path, copy->identity.version.text,
                   copy->reason);
        if (!finding->fixes.count)
            trial_advise(trial, finding, advise_copy(trial, front, copy));
    }
    if (front->found_by == FOUND_BY_RPATH && front->system == SYSTEM_LINUX)
        trial_note(trial, finding,
                   "an RPATH is searched before LD_LIBRARY_PATH and ld.so.cache, so neither "
                   "that variable nor ldconfig can change this");
    trial_advise(trial, finding, advise_package(trial, front, version_cut(build->cudnn, 2)));
}

static void report_refused(struct trial *trial, const struct build *build,
                           const struct library *front, const struct library *core)
{
    bool only_minor = core->version.part[0] == build->cudnn.part[0];
    bool is_checked =
        build->cudnn_demand == CUDNN_NOT_OLDER || build->cudnn_demand == CUDNN_SAME_MINOR;
    bool certain = (is_checked || !only_minor) && !build->cudnn_is_doubtful &&
                   core->version_from != VERSION_FROM_NAME;
    struct finding *finding =
        trial_report(trial, "cudnn-mismatch", certain ? SEVERITY_ERROR : SEVERITY_WARNING,
                     "cuDNN %s is loaded, but %s needs %s", core->version.text,
                     build_name(trial->arena, build), cudnn_demand_text(trial->arena, build));
    trial_blame(trial, finding, front->name);
    trial_note_library(trial, finding,
                       text_equal(core->version.text, front->version.text) ? front : core);
    trial_note(trial, finding, "%s was built against %s, by %s", build->title, build->cudnn.text,
               build->cudnn_from);
    if (only_minor && version_below(build->cudnn, core->version))
        trial_note(trial, finding, "a %s this old refuses even a newer minor release",
                   build->cudnn.part[0] < 7 ? "cuDNN" : build->title);
    advise_accepted_copy(trial, finding, build, front);
}

static void note_mxnet_messages(struct trial *trial, const struct build *build,
                                const struct library *core)
{
    bool differs = core && version_differs(core->version, build->cudnn);
    if (!differs && !version_below(build->cudnn, version_parse("7.6")))
        return;
    struct finding *finding =
        trial_report(trial, "harmless-message", SEVERITY_NOTE, "%s will print \"%s\", and go on",
                     build->title, differs ? "cuDNN lib mismatch" : "Upgrade advisory");
    if (differs)
        trial_note(trial, finding,
                   "it was built against cuDNN %s and loads %s; any difference is logged",
                   build->cudnn.text, core->version.text);
    else
        trial_note(
            trial, finding,
            "that is about the cuDNN it was built against, %s, and not about the one installed",
            build->cudnn.text);
    if (trial->process->idle_cudnns.count) {
        const struct copy *idle = trial->process->idle_cudnns.items;
        const int *part = build->cudnn.part;
        trial_note(trial, finding,
                   "it prints that version as %lld; cuDNN %s in `%s` is not used at all, since %s "
                   "has its own linked in",
                   1000LL * part[0] + 100LL * part[1] + part[2], idle->identity.version.text,
                   idle->folder, build->title);
    }
    trial_advise(trial, finding,
                 advise_variable(trial, "silence it", "MXNET_CUDNN_LIB_CHECKING", "0"));
}

static const char *last_cudnn_for(struct version cuda)
{
    const char *last = NULL;
    FOR_EACH_ROW (row, cudnn_releases)
        last = text_equal(row->cuda_build, cuda.text) ? row->cudnn : last;
    return last;
}

// Each build for a Mac is for one CUDA minor. Elsewhere a neighbour's is common, and works.
static void judge_cuda_of(struct trial *trial, const struct build *build,
                          const struct library *front, const struct library *core)
{
    bool minor_counts = core->system == SYSTEM_MACOS;
    if (!version_differs(version_cut(core->identity.cuda, minor_counts ? 2 : 1), build->cuda) ||
        trial_has_blamed(trial, front->name))
        return;
    struct finding *finding =
        trial_report(trial, "framework-mismatch", SEVERITY_WARNING,
                     "this cuDNN is built for CUDA %s, and %s for CUDA %s",
                     core->identity.cuda.text, build_name(trial->arena, build), build->cuda.text);
    trial_note_library(trial, finding, core);
    trial_note(trial, finding,
               "the builds of one release for different CUDA versions share their file names");
    const char *last = minor_counts ? last_cudnn_for(build->cuda) : NULL;
    trial_advise(
        trial, finding,
        (struct fix){.summary = last ? TRIAL_TEXT(trial, "install cuDNN %s, the last for CUDA %s",
                                                  last, build->cuda.text)
                                     : TRIAL_TEXT(trial, "install the build of cuDNN for CUDA %d",
                                                  build->cuda.part[0]),
                     .then = "restart"});
    if (minor_counts)
        trial_advise(
            trial, finding,
            (struct fix){
                .summary = TRIAL_TEXT(
                    trial,
                    "build %s again with CUDA %s; that replaces its own library, and not Python",
                    build->title, core->identity.cuda.text),
                .then = "rebuild"});
}

static void judge_fit(struct trial *trial, const struct build *build, const struct library *front,
                      const struct library *core)
{
    if (!accepts(build, core->version)) {
        report_refused(trial, build, front, core);
    } else if ((build->cudnn.count < 2 || core->version.count < 2) &&
               build->cudnn_demand != CUDNN_UNCHECKED) {
        trial_doubt(
            trial, core->path,
            TRIAL_TEXT(trial,
                       "only the major of cuDNN could be compared with what %s was built against",
                       build->title));
    } else if (text_equal(core->version.text, "9.10.0") &&
               version_differs(core->version, build->cudnn)) {
        struct finding *finding = trial_report(
            trial, "cudnn-mismatch", SEVERITY_WARNING,
            "cuDNN 9.10.0 is not compatible with programs built against another release");
        trial_note_library(trial, finding, core);
        trial_advise(trial, finding, advise_package(trial, front, version_parse("9.10.2")));
    }
    judge_cuda_of(trial, build, front, core);
}

// A link made by hand gets another major past the loader, which does not compare SONAMEs.
static void judge_name(struct trial *trial, const struct library *front)
{
    struct version asked = version_cut(library_name_version(path_name(front->name)), 1);
    if (!version_differs(asked, front->version) || trial_has_blamed(trial, front->name))
        return;
    struct finding *finding = trial_report(trial, "cudnn-mismatch", SEVERITY_ERROR,
                                           "cuDNN %s is loaded under the name of cuDNN %s",
                                           front->version.text, asked.text);
    trial_note_library(trial, finding, front);
    trial_note(trial, finding,
               "it is opened as `%s`, and no major of cuDNN can stand in for another",
               front->opened_as);
    trial_advise(trial, finding, advise_package(trial, front, asked));
}

// JAX refuses this pair outright; the fault that it guards against is cuDNN's.
static void judge_with_cublas(struct trial *trial, const struct cudnn *cudnn)
{
    const struct library *cublas = process_library(trial->process, "cublaslt");
    size_t visible = 0;
    VEC_EACH (seen, trial->gpus)
        visible += !seen->is_hidden;
    struct version release = cudnn->core->version;
    if (visible < 2 || release.part[0] != 9 || !version_below(release, version_parse("9.10.1")) ||
        wrong_cudnn_finding(trial) || !library_is_loaded(cublas) || cublas->version.count < 2 ||
        version_below(cublas->version, version_parse("12.9")))
        return;
    struct finding *finding =
        trial_report(trial, "cudnn-mismatch", SEVERITY_WARNING,
                     "cuDNN %s is known to fail with cuBLAS %s on several GPUs", release.text,
                     cublas->version.text);
    trial_note_library(trial, finding, cudnn->core);
    trial_advise(trial, finding, advise_package(trial, cudnn->front, version_parse("9.10.2")));
}

struct finding *wrong_cudnn_finding(const struct trial *trial)
{
    VEC_EACH (finding, trial->findings) {
        bool is_about_cudnn = (*finding)->subjects.count &&
                              library_name_starts((*finding)->subjects.items[0], "libcudnn");
        if (is_about_cudnn && (text_starts_with((*finding)->code, "cudnn-") ||
                               text_equal((*finding)->code, "framework-mismatch")))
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

void judge_cudnn(struct trial *trial)
{
    cudnn_list cudnns = loaded_cudnns(trial);
    VEC_EACH (cudnn, cudnns) {
        bool is_mixed = judge_mix(trial, cudnn);
        VEC_EACH (build, trial->process->builds) {
            bool is_its_own = family_of(cudnn->front) == build->cudnn.part[0] ||
                              trial->process->builds.count == 1;
            if (!is_mixed && is_its_own && cudnn_of(build, cudnns) == cudnn)
                judge_fit(trial, build, cudnn->front, cudnn->core);
        }
        judge_name(trial, cudnn->front);
        judge_with_cublas(trial, cudnn);
    }
    VEC_EACH (build, trial->process->builds) {
        const struct cudnn *cudnn = cudnn_of(build, cudnns);
        if (build->cudnn_demand == CUDNN_ONLY_LOGS && !trial_has_reported(trial, "cudnn-mismatch"))
            note_mxnet_messages(trial, build, cudnn ? cudnn->core : NULL);
    }
}
