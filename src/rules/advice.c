#include "rules/advice.h"

#include "base/path.h"
#include "knowledge/drivers.h"
#include "knowledge/gpus.h"
#include "knowledge/libraries.h"

#include <string.h>

struct fix advise_variable(const struct trial *trial, const char *summary, const char *name,
                           const char *value)
{
    const char *command =
        value ? TRIAL_TEXT(trial, "export %s=%s", name, text_shell_word(trial->arena, value))
              : TRIAL_TEXT(trial, "unset %s", name);
    return (struct fix){summary, name, value, command, "restart", false};
}

// The loader built `opened_as` from the entry, perhaps after the working folder.
static bool entry_led_to(const struct trial *trial, const char *entry,
                         const struct library *library)
{
    if (library->found_by == FOUND_BY_PRELOAD)
        return text_equal(entry, library->name);
    const char *path =
        path_join(trial->arena, entry + (text_starts_with(entry, "./") ? 2 : 0), library->name);
    return entry[0] == '/' ? text_equal(library->opened_as, path)
                           : *entry && text_ends_with(library->opened_as, path);
}

struct fix advise_dropping(const struct trial *trial, const struct library *library)
{
    bool is_preload = library->found_by == FOUND_BY_PRELOAD;
    if (library->found_by != FOUND_BY_ENV && !is_preload)
        return (struct fix){0};
    const char *name = is_preload ? "LD_PRELOAD" : "LD_LIBRARY_PATH";
    text_list entries =
        text_split(trial->arena, trial_variable(trial, name), is_preload ? " :" : ":;");
    text_list kept = {0};
    const char *dropped = NULL;
    VEC_EACH (entry, entries) {
        if (entry_led_to(trial, *entry, library))
            dropped = *entry;
        else if (**entry)
            VEC_PUSH(trial->arena, kept, *entry);
    }
    const char *summary =
        TRIAL_TEXT(trial, "take `%s` out of %s",
                   dropped ? dropped : path_parent(trial->arena, library->opened_as), name);
    if (!dropped)
        return (struct fix){.summary = summary, .then = "restart"};
    return advise_variable(trial, summary, name,
                           kept.count ? text_join(trial->arena, kept, ":") : NULL);
}

static struct fix advise_link(const struct trial *trial, const char *link, const struct copy *copy)
{
    struct arena *arena = trial->arena;
    bool needs_root = text_starts_with(link, "/usr/") || text_starts_with(link, "/opt/") ||
                      text_starts_with(link, "/lib");
    const char *command =
        TRIAL_TEXT(trial, "%sln -sfn %s %s", needs_root ? "sudo " : "",
                   text_shell_word(arena, copy->path), text_shell_word(arena, link));
    return (struct fix){TRIAL_TEXT(trial, "point `%s` at `%s`", link, path_name(copy->path)),
                        NULL,
                        NULL,
                        command,
                        "restart",
                        needs_root};
}

// With the present choice out of the way, the loader could only come to this copy.
static bool is_the_only_rival(const struct library *library, const struct copy *copy)
{
    VEC_EACH (other, library->copies) {
        if (other != copy && other->is_searched && other->has_requested_name)
            return false;
    }
    return copy->is_searched;
}

struct fix advise_copy(const struct trial *trial, const struct library *library,
                       const struct copy *copy)
{
    bool variable_can_help =
        library->found_by == FOUND_NOWHERE || library->found_by >= FOUND_BY_ENV;
    if (!copy->has_requested_name) {
        bool link_helps = copy->is_searched && copy->link &&
                          (!library->path || text_equal(path_parent(trial->arena, library->path),
                                                        path_parent(trial->arena, copy->path)));
        return link_helps ? advise_link(trial, copy->link, copy) : (struct fix){0};
    }
    if (!variable_can_help || strpbrk(copy->folder, ":;$"))
        return (struct fix){0};
    if (library->found_by == FOUND_BY_ENV && is_the_only_rival(library, copy))
        return advise_dropping(trial, library);
    const char *old = trial_variable(trial, "LD_LIBRARY_PATH");
    const char *summary = version_known(copy->identity.version)
                              ? TRIAL_TEXT(trial, "load the %s copy%s", copy->identity.version.text,
                                           library->path ? " first" : "")
                              : TRIAL_TEXT(trial, "load the copy in `%s`", copy->folder);
    return advise_variable(trial, summary, "LD_LIBRARY_PATH",
                           text_is_set(old) ? TRIAL_TEXT(trial, "%s:%s", copy->folder, old)
                                            : copy->folder);
}

struct fix advise_package(const struct trial *trial, const struct library *library,
                          struct version wanted)
{
    const struct build *build = library->build;
    const struct sonames_row *row =
        soname_find(path_name(library->name), build ? build->cuda : (struct version){0});
    const struct owner *owner = library->owner.manager || !build ? &library->owner : &build->owner;
    bool is_conda = text_equal(owner->manager, "conda");
    const char *package = library->owner.package;
    if (!package && row && build && table_has(is_conda ? row->conda_package : row->pip_package))
        package = text_words(trial->arena, is_conda ? row->conda_package : row->pip_package, " ")
                      .items[0];
    const char *title =
        library->identity.component ? library->identity.component->title : path_name(library->name);
    const char *release =
        version_known(wanted) ? TRIAL_TEXT(trial, "%s %s", title, wanted.text) : title;
    bool needs_path = !library->path && !is_conda && build && !build->finds_wheels;
    if (!package || !owner->manager)
        return (struct fix){
            .summary = TRIAL_TEXT(trial, "install %s, and put its folder first on LD_LIBRARY_PATH",
                                  release),
            .then = "restart"};
    return (struct fix){
        .summary =
            TRIAL_TEXT(trial, "install %s: the %s package `%s`%s", release, owner->manager, package,
                       needs_path ? ", and put its `lib` folder on LD_LIBRARY_PATH" : ""),
        .then = "restart",
        .needs_root = text_equal(owner->manager, "dpkg")};
}

// Returns whether every GPU is still supported by a driver as new as `needed`.
static bool note_ceilings(struct trial *trial, struct finding *finding, struct version needed)
{
    bool reachable = true;
    VEC_EACH (seen, trial->gpus) {
        const struct architectures_row *row = architecture_find(seen->gpu->cc);
        struct version last = version_parse(row ? row->last_driver_branch : NULL);
        if (row && version_known(last))
            trial_note(trial, finding, "the %s can go as far as driver %s and CUDA %s",
                       seen->gpu->name, last.text, row->last_toolkit);
        reachable &= !version_below(last, needed);
    }
    return reachable;
}

void advise_driver_upgrade(struct trial *trial, struct finding *finding, struct version cuda,
                           bool fully)
{
    enum host_kind kind = trial->host->kind;
    struct version needed =
        fully ? driver_for_all_of(cuda, kind == HOST_WSL) : driver_to_start(cuda, kind == HOST_WSL);
    const char *driver = version_known(needed)
                             ? TRIAL_TEXT(trial, "%s or newer", needed.text)
                             : TRIAL_TEXT(trial, "one that runs CUDA %s", cuda.text);
    if (kind == HOST_JETSON) {
        trial_advise(
            trial, finding,
            (struct fix){.summary = TRIAL_TEXT(
                             trial,
                             "move to a JetPack, or its cuda-compat package, that has CUDA %s",
                             cuda.text),
                         .then = "reboot",
                         .needs_root = true});
    } else if (note_ceilings(trial, finding, needed)) {
        const char *where = kind == HOST_WSL            ? "driver in Windows"
                            : trial->host->in_container ? "host's driver"
                                                        : "driver";
        trial_advise(
            trial, finding,
            (struct fix){.summary = TRIAL_TEXT(trial, "upgrade the %s to %s", where, driver),
                         .then = "reboot",
                         .needs_root = true});
    }
}
