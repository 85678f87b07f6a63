// The JSON of `why`, `needs` and `list`.
#include "base/path.h"
#include "report/json.h"
#include "report/json_values.h"
#include "report/names.h"

static json_t *report_with_doubts(doubt_list doubts)
{
    json_t *report = json_pack("{si}", "schema", SCHEMA);
    json_add_doubts(report, doubts);
    return report;
}

void json_print_traces(FILE *out, const struct diagnosis *diagnosis, traced_list traces)
{
    json_t *report = report_with_doubts(diagnosis->unchecked);
    json_t *libraries = json_add_array(report, "libraries");
    json_t *unused = json_add_array(report, "unused");
    VEC_EACH (trace, traces) {
        json_t *entry = json_of_library(trace->process, trace->library);
        json_t *tried = json_add_array(entry, "tried");
        VEC_EACH (attempt, trace->library->attempts)
            json_array_append_new(
                tried, json_pack("{so so so}", "path", json_of_text(attempt->path), "step",
                                 json_of_text(FOUND_BY_NAMES[attempt->step]), "result",
                                 json_of_text(attempt_result(trace->library, attempt))));
        json_array_append_new(libraries, entry);
        VEC_EACH (copy, trace->library->copies)
            json_array_append_new(unused, json_of_copy(copy));
    }
    json_print(out, report);
}

static json_t *libraries_json(library_refs libraries, bool has_path)
{
    json_t *array = json_array();
    VEC_EACH (library, libraries)
        json_array_append_new(
            array,
            json_pack("{so so so so}", "name", json_of_text(path_name((*library)->name)),
                      "component", json_of_component(&(*library)->identity), "path",
                      json_of_text(has_path ? (*library)->path : NULL), "version",
                      json_of_version(has_path ? (*library)->version : (struct version){0})));
    return array;
}

void json_print_needs(FILE *out, const struct needs *needs)
{
    json_t *report = report_with_doubts(needs->unchecked);
    json_t *entry =
        json_pack("{so so so so so so}", "driver", json_of_version(needs->driver), "driver_for_ptx",
                  json_of_version(needs->driver_for_ptx), "cuda", json_of_version(needs->cuda),
                  "built_with", json_of_version(needs->built_with), "glibc",
                  json_of_version(needs->glibc), "libstdc++", json_of_version(needs->libstdcxx));
    json_object_set_new(entry, "sass", json_of_texts(needs->sass));
    json_object_set_new(entry, "ptx", json_of_texts(needs->ptx));
    json_object_set_new(entry, "gpus_native", json_of_texts(needs->native_gpus));
    json_object_set_new(entry, "gpus_through_ptx", json_of_texts(needs->ptx_gpus));
    json_object_set_new(entry, "cudnn", json_of_texts(needs->cudnn));
    json_object_set_new(entry, "brings", libraries_json(needs->brings, true));
    json_object_set_new(entry, "expects", libraries_json(needs->expects, false));
    json_object_set_new(entry, "system_toolkit", json_boolean(needs->needs_toolkit));
    json_object_set_new(entry, "compiler", json_boolean(needs->needs_compiler));
    json_object_set_new(report, "needs", entry);
    json_print(out, report);
}

static json_t *item_json(const struct installation *installation, const struct item *item,
                         enum shell shell)
{
    struct arena scratch = {0};
    json_t *owner = !item->owner.manager ? json_null()
                                         : json_pack("{ss so}", "manager", item->owner.manager,
                                                     "package", json_of_text(item->owner.package));
    json_t *entry = json_pack("{so ss so so sI sb}", "path", json_of_text(item->path), "component",
                              item->component, "version", json_of_version(item->version), "owner",
                              owner, "size", (json_int_t)item->size, "stub", item->is_stub);
    json_object_set_new(entry, "installation", json_of_text(installation->root));
    json_object_set_new(entry, "used_by", json_of_texts(item->used_by));
    json_object_set_new(entry, "flag", json_of_text(item->flag));
    json_object_set_new(entry, "problem", json_of_text(item->problem));
    json_object_set_new(entry, "required_by", json_of_texts(item->required_by));
    json_object_set_new(
        entry, "remove",
        json_of_text(item->removal.count ? shell_command(&scratch, shell, item->removal) : NULL));
    arena_deinit(&scratch);
    return entry;
}

void json_print_inventory(FILE *out, const struct inventory *inventory, enum shell shell)
{
    json_t *report = report_with_doubts(inventory->unchecked);
    json_t *installed = json_add_array(report, "installed");
    VEC_EACH (installation, inventory->installations) {
        VEC_EACH (item, installation->items)
            json_array_append_new(installed, item_json(installation, item, shell));
    }
    json_print(out, report);
}
