#include "report/json.h"

#include "report/names.h"

#include <jansson.h>
#include <string.h>

enum { SCHEMA = 1 };

// A path is any bytes, and JSON holds only Unicode. One that is not UTF-8 gets `\xNN` escapes.
static json_t *text(const char *bytes)
{
    if (!bytes)
        return json_null();
    json_t *string = json_string(bytes);
    if (string)
        return string;
    struct arena scratch = {0};
    char *escaped = arena_alloc(&scratch, 4 * strlen(bytes) + 1);
    for (char *end = escaped; *bytes; bytes++)
        end += snprintf(end, 5, *bytes & 0x80 ? "\\x%02x" : "%c", (unsigned char)*bytes);
    string = json_string(escaped);
    arena_deinit(&scratch);
    return string;
}

static json_t *version(struct version number)
{
    return text(version_known(number) ? number.text : NULL);
}

static json_t *texts(text_list list)
{
    json_t *array = json_array();
    VEC_EACH (item, list)
        json_array_append_new(array, text(*item));
    return array;
}

static json_t *component(const struct identity *identity)
{
    return text(identity->component ? identity->component->component : NULL);
}

static void print(FILE *out, json_t *report)
{
    json_dumpf(allocated_or_exit(report), out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', out);
    json_decref(report);
}

static json_t *host_json(const struct diagnosis *diagnosis)
{
    const struct host *host = &diagnosis->examination.host;
    static const char *const kinds[] = {
        [HOST_LINUX] = "linux", [HOST_WSL] = "wsl", [HOST_JETSON] = "jetson"};
    json_t *gpus = json_array();
    VEC_EACH (gpu, host->gpus)
        json_array_append_new(
            gpus, json_pack("{so so}", "name", text(gpu->name), "cc", version(gpu->cc)));
    return json_pack("{s{so so} so ss sb}", "driver", "version", version(diagnosis->driver), "cuda",
                     version(diagnosis->driver_cuda), "gpus", gpus, "kind", kinds[host->kind],
                     "container", host->in_container);
}

static json_t *process_json(const struct outcome *outcome)
{
    const struct process *process = outcome->trial.process;
    json_t *builds = json_array();
    VEC_EACH (build, process->builds)
        json_array_append_new(builds,
                              json_pack("{ss so so so so}", "name", build->module, "version",
                                        text(build->release), "path", text(build->folder), "cuda",
                                        version(build->cuda), "cudnn", version(build->cudnn)));
    json_t *pid = process->observation ? json_integer(process->observation->pid) : json_null();
    return json_pack("{so ss so so so sb}", "id", text(process->id), "verdict",
                     VERDICT_NAMES[outcome->verdict], "program", text(process->program),
                     "frameworks", builds, "pid", pid, "set_aside", outcome->is_set_aside);
}

static json_t *library_json(const struct process *process, const struct library *library)
{
    json_t *entry =
        json_pack("{so so ss ss}", "process", text(process->id), "name", text(library->name),
                  "status", STATUS_NAMES[library->status], "when", TIME_NAMES[library->when]);
    json_object_set_new(entry, "path", text(library->path));
    enum found_by route = library->is_observed ? FOUND_BY_OBSERVATION : library->found_by;
    json_object_set_new(entry, "found_by", text(FOUND_BY_NAMES[route]));
    json_object_set_new(entry, "needed_by", text(library->needed_by));
    json_object_set_new(entry, "component", component(&library->identity));
    json_object_set_new(entry, "version", version(library->version));
    json_object_set_new(entry, "version_from", text(VERSION_SOURCE_NAMES[library->version_from]));
    return entry;
}

static json_t *difference_json(const struct process *process, const struct difference *difference)
{
    return json_pack("{so so so so}", "process", text(process->id), "name", text(difference->name),
                     "predicted", text(difference->predicted), "observed",
                     text(difference->observed));
}

static json_t *fix_json(const struct fix *fix, enum shell shell)
{
    json_t *variables = json_object();
    VEC_EACH (variable, fix->change.variables)
        json_object_set_new(variables, variable->name, text(variable->value));
    return json_pack("{so sb so sb so ss so so sb}", "summary", text(fix->summary), "proven", fix->is_proven,
                     "then", text(fix->then), "needs_root", fix->needs_root, "env", variables,
                     "shell", SHELL_NAMES[shell], "commands", texts(fix->commands), "lasting", text(fix->lasting), "plan", fix->is_plan);
}

static json_t *finding_json(const struct finding *finding, enum shell shell)
{
    json_t *fixes = json_array();
    VEC_EACH (fix, finding->fixes)
        json_array_append_new(fixes, fix_json(fix, shell));
    return json_pack("{so ss ss so so so}", "process", text(finding->process), "code",
                     finding->code, "severity", SEVERITY_NAMES[finding->severity], "message",
                     text(finding->message), "evidence", texts(finding->evidence), "fixes", fixes);
}

static json_t *add_array(json_t *report, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(report, key, array);
    return array;
}

void json_print_diagnosis(FILE *out, const struct diagnosis *diagnosis)
{
    json_t *report = json_pack("{si ss so}", "schema", SCHEMA, "verdict",
                               VERDICT_NAMES[diagnosis->verdict], "host", host_json(diagnosis));
    json_t *processes = add_array(report, "processes");
    json_t *libraries = add_array(report, "libraries");
    json_t *differences = add_array(report, "differences");
    VEC_EACH (outcome, diagnosis->outcomes) {
        json_array_append_new(processes, process_json(outcome));
        VEC_EACH (library, outcome->trial.process->libraries)
            json_array_append_new(libraries, library_json(outcome->trial.process, library));
        VEC_EACH (difference, outcome->trial.process->differences)
            json_array_append_new(differences, difference_json(outcome->trial.process, difference));
    }
    json_t *findings = add_array(report, "findings");
    VEC_EACH (finding, diagnosis->findings)
        json_array_append_new(findings, finding_json(*finding, diagnosis->shell));
    json_t *unused = add_array(report, "unused");
    VEC_EACH (copy, diagnosis->unused)
        json_array_append_new(unused, json_pack("{so so so so}", "path", text((*copy)->path),
                                                "reason", text((*copy)->reason), "component",
                                                component(&(*copy)->identity), "version",
                                                version((*copy)->identity.version)));
    json_t *unchecked = add_array(report, "unchecked");
    VEC_EACH (doubt, diagnosis->unchecked)
        json_array_append_new(unchecked, json_pack("{so so}", "what", text(doubt->what), "reason",
                                                   text(doubt->reason)));
    print(out, report);
}

static json_t *inspection_json(const struct inspection *file)
{
    const struct identity *identity = &file->identity;
    json_t *entry =
        json_pack("{so so so sb}", "path", text(file->resolved), "component", component(identity),
                  "version", version(identity->version), "stub", identity->is_stub);
    json_object_set_new(entry, "static_cudart", version(file->static_cudart.version));
    json_object_set_new(entry, "sass", texts(file->sass));
    json_object_set_new(entry, "ptx", texts(file->ptx));
    json_object_set_new(entry, "ptx_isa", version(file->ptx_isa));
    json_object_set_new(entry, "device_code_damaged", json_boolean(file->device_code_is_damaged));
    json_object_set_new(entry, "name", text(file->path));
    json_object_set_new(entry, "soname", text(file->elf->soname));
    json_object_set_new(entry, "machine", text(elf_machine_name(file->elf->machine)));
    json_object_set_new(entry, "cuda", version(identity->cuda));
    json_object_set_new(entry, "built_against_cudnn", version(file->built_against_cudnn));
    json_object_set_new(entry, "compat_branches",
                        identity->has_compat_note ? texts(identity->compat_branches) : json_null());
    return entry;
}

void json_print_inspections(FILE *out, const struct inspection *files, size_t count)
{
    json_t *report = json_pack("{si}", "schema", SCHEMA);
    json_t *entries = add_array(report, "files");
    for (size_t i = 0; i < count; i++)
        json_array_append_new(entries, inspection_json(&files[i]));
    print(out, report);
}

void json_print_error(FILE *out, const char *message)
{
    print(out, json_pack("{si so}", "schema", SCHEMA, "error", text(message)));
}
