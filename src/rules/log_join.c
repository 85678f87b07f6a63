// `check --log`: the files say what would load, and the log what did happen.
#include "base/path.h"
#include "knowledge/libraries.h"
#include "rules/explanation.h"
#include "rules/rules.h"
#include "rules/symptoms.h"

// The faults of the machine that its files settle, once they show a driver that works.
static const char *const SETTLED_BY_FILES[] = {
    "driver-too-old",     "driver-missing",         "driver-stub",
    "compat-unsupported", "driver-kernel-mismatch", "container-no-gpu"};

static const struct process *logged_process(const struct diagnosis *logged)
{
    return logged->examination.processes.items;
}

static bool is_from_another_system(const struct host *shown, const struct host *host)
{
    return !shown->kind_is_presumed && host_system(shown) != host_system(host);
}

void complete_from_log(const struct diagnosis *logged, struct world *world,
                       struct question *question)
{
    const struct host *shown = &logged->examination.host;
    struct host *host = &world->host;
    if (is_from_another_system(shown, host))
        return;
    if (!host->shows_kernel && !version_known(host->assumed_driver) &&
        version_known(logged->driver)) {
        host_assume_driver(host, logged->driver);
        host->is_partly_logged = true;
    }
    if (!host->shows_gpus && !host->gpus.count && shown->gpus.count) {
        host_assume_gpus(host, shown->gpus);
        host->is_partly_logged = true;
    }
    question->is_build |= logged->examination.toolchain.must_work &&
                          !question->observations.count && world->system == SYSTEM_LINUX;
}

static struct outcome *outcome_for(const struct diagnosis *diagnosis, const struct process *logged)
{
    VEC_EACH (build, logged->builds) {
        VEC_EACH (outcome, diagnosis->outcomes) {
            if (process_build(outcome->trial.process, build->module))
                return outcome;
        }
    }
    return diagnosis->outcomes.items;
}

bool seek_logged_libraries(const struct diagnosis *logged, const struct diagnosis *diagnosis,
                           struct question *question)
{
    const struct outcome *outcome = outcome_for(diagnosis, logged_process(logged));
    if (!outcome)
        return false;
    VEC_EACH (library, logged_process(logged)->libraries) {
        bool is_new =
            library->status == LOAD_MISSING &&
            library_is_named_for(host_system(&diagnosis->examination.host), library->name);
        VEC_EACH (process, diagnosis->examination.processes) {
            VEC_EACH (asked, process->libraries)
                is_new &= !text_equal_any_case(path_name(asked->name), library->name);
        }
        if (is_new)
            VEC_PUSH(outcome->trial.arena, question->sought.names, library->name);
    }
    question->sought.by = outcome->trial.process->id;
    return question->sought.names.count;
}

struct joining {
    struct diagnosis *diagnosis;
    const struct diagnosis *logged;
    struct trial *trial; // of the process that the log is most likely about
    text_list contradictions;
};

static void compare(struct joining *joining, const char *what, struct version logged,
                    struct version found)
{
    if (version_differs(logged, found))
        VEC_PUSH(joining->trial->arena, joining->contradictions,
                 TRIAL_TEXT(joining->trial, "%s is %s in the log, and %s here", what, logged.text,
                            found.text));
}

static void compare_gpus(struct joining *joining)
{
    gpu_list here = joining->trial->host->gpus;
    VEC_EACH (gpu, joining->logged->examination.host.gpus) {
        bool may_be_here = !here.count;
        VEC_EACH (other, here)
            may_be_here |= !version_differs(gpu->cc, other->cc);
        if (!may_be_here)
            text_list_add_once(joining->trial->arena, &joining->contradictions,
                               TRIAL_TEXT(joining->trial, "the log's %s is not in this machine",
                                          gpu_title(joining->trial->arena, gpu)));
    }
}

static void compare_libraries(struct joining *joining)
{
    struct trial *trial = joining->trial;
    VEC_EACH (library, logged_process(joining->logged)->libraries) {
        VEC_EACH (found, trial->process->libraries) {
            if (library->status == LOAD_MISSING && found->status == LOAD_FOUND &&
                text_equal(found->name, library->name))
                VEC_PUSH(trial->arena, joining->contradictions,
                         TRIAL_TEXT(trial, "`%s` is missing in the log, and here `%s` is found %s",
                                    library->name, found->path,
                                    library_route(trial->arena, found)));
        }
    }
    const struct library *cudnn = process_library(logged_process(joining->logged), "cudnn");
    cudnn_list cudnns = loaded_cudnns(trial);
    if (cudnn && cudnns.count == 1)
        compare(joining, "the cuDNN that loads", cudnn->version, cudnns.items[0].core->version);
}

static void compare_facts(struct joining *joining)
{
    struct trial *trial = joining->trial;
    const struct diagnosis *logged = joining->logged;
    if (is_from_another_system(&logged->examination.host, trial->host))
        VEC_PUSH(trial->arena, joining->contradictions,
                 TRIAL_TEXT(trial, "the log is from %s",
                            SYSTEMS[host_system(&logged->examination.host)].title));
    compare(joining, "the driver", logged->driver, joining->diagnosis->driver);
    if (!version_differs(logged->driver, joining->diagnosis->driver) &&
        !trial->driver.cuda_is_lower_bound)
        compare(joining, "the CUDA that the driver runs", logged->outcomes.items->trial.driver.cuda,
                trial->driver.cuda);
    compare_gpus(joining);
    VEC_EACH (build, logged_process(logged)->builds) {
        const struct build *found = process_build(trial->process, build->module);
        if (!found)
            continue;
        compare(joining, build->title, build->version, found->version);
        compare(joining, TRIAL_TEXT(trial, "the CUDA of %s", build->title), build->cuda,
                found->cuda);
    }
    compare_libraries(joining);
}

static bool lies_behind(const struct finding *found, const struct finding *logged)
{
    bool shares_subject = !text_equal(found->code, "library-missing") || !logged->subjects.count;
    VEC_EACH (subject, logged->subjects)
        shares_subject |= finding_blames(found, *subject);
    if (found->severity == SEVERITY_NOTE || text_equal(found->code, logged->code))
        return text_equal(found->code, logged->code) && shares_subject;
    return logged->symptom && can_cause(logged->symptom, found->code);
}

// Another framework's fault is not what this log is about.
static bool may_have_written(const struct joining *joining, const struct finding *found)
{
    const struct process *logged = logged_process(joining->logged);
    bool names_framework = false;
    VEC_EACH (build, logged->builds)
        names_framework |= process_build(joining->trial->process, build->module) != NULL;
    return !names_framework || found->process == joining->trial->process->id;
}

static struct finding *cause_in_files(const struct joining *joining, const struct finding *logged)
{
    struct finding *best = NULL;
    VEC_EACH (found, joining->diagnosis->findings) {
        bool is_its_own = (*found)->process == joining->trial->process->id;
        bool is_same_library =
            text_equal(logged->code, "library-missing") && logged->subjects.count;
        if (lies_behind(*found, logged) && (is_same_library || may_have_written(joining, *found)) &&
            (!best || (is_its_own && best->process != joining->trial->process->id)))
            best = *found;
    }
    return best;
}

// Only what would keep this very process from starting: a log may also tell of a container, or of
// a library that the process does not use.
static bool is_ruled_out(const struct joining *joining, const struct finding *finding,
                         const char *code)
{
    const struct trial *trial = joining->trial;
    const struct process *process = trial->process;
    if (text_equal(code, "cpu-only-build")) {
        VEC_EACH (build, logged_process(joining->logged)->builds) {
            const struct build *found = process_build(process, build->module);
            if (found && !found->is_cpu_only && process != logged_process(joining->logged))
                return true;
        }
    }
    text_list settled = {(const char **)SETTLED_BY_FILES, COUNT_OF(SETTLED_BY_FILES), 0};
    return text_list_has(settled, code) &&
           (!finding->symptom || text_equal(finding->symptom->stage, "start")) &&
           !process->is_machine && !process->is_logged && !trial->is_undecided &&
           version_known(trial->driver.cuda) && trial->driver.library->status == LOAD_FOUND &&
           version_known(trial->host->module);
}

// Returns whether any cause is left.
static bool narrow_causes(const struct joining *joining, struct finding *finding)
{
    if (!finding->causes.count)
        return !is_ruled_out(joining, finding, finding->code);
    size_t kept = 0;
    VEC_EACH (cause, finding->causes) {
        if (!is_ruled_out(joining, finding, cause->code))
            finding->causes.items[kept++] = *cause;
    }
    finding->causes.count = kept;
    if (kept)
        settle_causes(joining->trial, finding);
    return kept;
}

static struct finding *report_contradiction(const struct joining *joining, finding_list unexplained)
{
    struct trial *trial = joining->trial;
    struct finding *finding = trial_report(
        trial, "log-contradiction", SEVERITY_WARNING,
        "the log contradicts the files: it is of another machine, environment or time");
    finding->evidence = joining->contradictions;
    VEC_EACH (logged, unexplained) {
        trial_note(trial, finding, "in the log, and not here: %s", (*logged)->message);
        if ((*logged)->quotes.count)
            VEC_PUSH(trial->arena, finding->quotes, (*logged)->quotes.items[0]);
    }
    trial_advise(trial, finding,
                 (struct fix){.summary = "name the Python or program that wrote the log, from the "
                                         "same shell; or watch it: `cudawhy run -- COMMAND`"});
    return finding;
}

// Within each severity, what the log shows comes first.
static void merge(struct joining *joining, finding_list shown)
{
    struct diagnosis *diagnosis = joining->diagnosis;
    finding_list all = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++) {
        VEC_EACH (finding, shown) {
            if ((*finding)->severity == severity)
                VEC_PUSH(joining->trial->arena, all, *finding);
        }
        VEC_EACH (finding, diagnosis->findings) {
            if ((*finding)->severity == severity && !(*finding)->is_logged)
                VEC_PUSH(joining->trial->arena, all, *finding);
        }
    }
    diagnosis->findings = all;
    enum verdict worst = !all.count || all.items[0]->severity == SEVERITY_NOTE ? VERDICT_OK
                         : all.items[0]->severity == SEVERITY_ERROR            ? VERDICT_BROKEN
                                                                               : VERDICT_WARNING;
    diagnosis->verdict = worst > diagnosis->verdict ? worst : diagnosis->verdict;
}

void join_log(struct diagnosis *diagnosis, const struct diagnosis *logged)
{
    struct outcome *outcome = outcome_for(diagnosis, logged_process(logged));
    outcome = outcome ? outcome : logged->outcomes.items;
    struct trial *trial = &outcome->trial;
    struct joining joining = {diagnosis, logged, .trial = trial};
    if (!outcome->trial.process->is_logged)
        compare_facts(&joining);
    finding_list shown = {0};
    finding_list unexplained = {0};
    VEC_EACH (each, logged->findings) {
        struct finding *finding = *each;
        struct finding *cause = cause_in_files(&joining, finding);
        if (cause) {
            VEC_EACH (quote, finding->quotes)
                text_list_add_once(trial->arena, &cause->quotes, *quote);
            if (!cause->is_logged)
                VEC_PUSH(trial->arena, shown, cause);
            cause->is_logged = true;
            if (!joining.contradictions.count && finding->symptom &&
                finding->severity < cause->severity)
                cause->severity = finding->severity;
        } else if (finding->severity == SEVERITY_NOTE ||
                   (!joining.contradictions.count && narrow_causes(&joining, finding))) {
            finding->process = trial->process->id;
            VEC_PUSH(trial->arena, shown, finding);
            if (diagnosis->outcomes.count)
                VEC_PUSH(trial->arena, trial->findings, finding);
            if (finding->severity != SEVERITY_NOTE)
                trial_note(trial, finding, "only the log shows this, and not the files");
        } else {
            VEC_PUSH(trial->arena, unexplained, finding);
        }
    }
    if (joining.contradictions.count || unexplained.count)
        VEC_PUSH(trial->arena, shown, report_contradiction(&joining, unexplained));
    merge(&joining, shown);
    diagnosis->logged_names = logged->logged_names;
    outcome->verdict = verdict_of(trial);
    doubts_append(trial->arena, &diagnosis->unchecked, logged->unchecked);
    if (doubts_are_vital(logged->unchecked) && diagnosis->verdict != VERDICT_BROKEN)
        diagnosis->verdict = VERDICT_UNKNOWN;
    if (diagnosis->examination.host.is_partly_logged)
        doubt_add(trial->arena, &diagnosis->unchecked, "the host",
                  "what the files do not show of its driver and GPUs is taken from the log");
}
