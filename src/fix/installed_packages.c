// Commands for a release that the environment itself names: the installed one, or the required one.
#include "base/regex.h"
#include "fix/harm.h"
#include "knowledge/gpus.h"

// Returns whether it harms nothing. Otherwise the fix is withheld.
static bool is_harmless(const struct package_search *search, struct fix *fix, const char *package,
                        const char *release)
{
    struct package_change change = {normal_package_name(search->world->arena, package), release,
                                    .brings_cuda = 0};
    const char *harm = harm_of(search, (package_change_list){&change, 1, 1});
    if (harm)
        withhold(search, fix, harm);
    return !harm;
}

static void add_step(const struct package_search *search, struct fix *fix, text_list words,
                     const char *package)
{
    VEC_PUSH(search->world->arena, words, package);
    VEC_PUSH(search->world->arena, fix->steps, words);
    fix->effort = EFFORT_PACKAGE;
}

void choose_reinstall(const struct package_search *search, struct fix *fix)
{
    struct arena *arena = search->world->arena;
    const struct owner *owner =
        fix->wanted.library ? &fix->wanted.library->owner : fix->wanted.owner;
    const char *package = fix->wanted.package ? fix->wanted.package : owner->package;
    if ((fix->wanted.library && choose_system_package(search, fix, "sudo apt install --reinstall",
                                                      "sudo dnf reinstall")) ||
        !(owner->prefix || (owner_is_wheel(owner) && search->diagnosis->examination.python)))
        return;
    text_list words = installer_words(search, owner, "install");
    add_words(arena, &words, "--force-reinstall --no-deps");
    if (owner->prefix) {
        add_step(search, fix, words, package);
        return;
    }

    // An index may hold a stranger's package under a private one's name, and has no local build.
    const char *release =
        text_equal(package, owner->rival) ? owner->rival_version.text : owner->release;
    const char *variant = text_starts_with(package, "torch")
                              ? regex_first(arena, "\\A[\\d.]+\\+(cu\\d+)\\z", release)
                              : NULL;
    bool is_public = variant || regex_first(arena, "\\A([\\d.]+)(?:\\.post\\d+)?\\z", release);
    if (!is_public || !is_gpu_package(normal_package_name(arena, package)))
        return;
    // A release that is put back in its own place changes nothing for the others.
    if (text_equal(package, owner->rival) && !is_harmless(search, fix, package, release))
        return;
    add_torch_index(arena, &words, owner, variant);
    add_step(search, fix, words, text_format(arena, "%s==%s", package, release));
    // The twin that took its files may also have replaced what it requires.
    VEC_EACH (unmet, search->context->process->unmet_requirements) {
        struct fix further = {.wanted.package = unmet->requirement.text};
        if (fix->wanted.owner && unmet->installed &&
            text_equal(unmet->by->name, normal_package_name(arena, package)) &&
            text_starts_with(unmet->requirement.name, "cuda-"))
            choose_required(search, &further);
        VEC_EACH (step, further.steps)
            VEC_PUSH(arena, fix->steps, *step);
    }
}

void choose_required(const struct package_search *search, struct fix *fix)
{
    struct arena *arena = search->world->arena;
    struct requirement requirement = requirement_parse(arena, fix->wanted.package);
    const char *bound = requirement_bound(arena, &requirement, "==");
    // Of one major release of the bindings, the installer takes the newest.
    struct version least = version_parse(requirement_bound(arena, &requirement, ">="));
    if (!bound && text_equal(requirement.name, "cuda-bindings") && version_known(least))
        bound = text_format(arena, "%d.99", least.part[0]);
    const char *release = regex_first(arena, "\\A([\\d.]*\\d)(?:\\.\\*)?\\z", bound);
    const struct build *build = search->context->process->builds.items;
    if (release && build && is_harmless(search, fix, requirement.name, release))
        add_step(search, fix, installer_words(search, &build->owner, "install"),
                 text_format(arena, "%s%s", requirement.name, requirement.specifiers));
}

// The name comes from an installed package's own metadata, and pip keeps what already fits.
void choose_dependency(const struct package_search *search, struct fix *fix)
{
    if (!owner_is_wheel(fix->wanted.owner))
        return;
    struct arena *arena = search->world->arena;
    text_list words = installer_words(search, fix->wanted.owner, "install");
    text_list requirements = text_words(arena, fix->wanted.package, "\n");
    for (size_t i = 0; i + 1 < requirements.count; i++)
        VEC_PUSH(arena, words, requirements.items[i]);
    if (requirements.count)
        add_step(search, fix, words, requirements.items[requirements.count - 1]);
}

// Uninstalling either deletes the files that they share, so both go and one comes back.
void choose_twin(const struct package_search *search, struct fix *fix)
{
    struct arena *arena = search->world->arena;
    const struct build *build = fix->wanted.build;
    package_change_list changes = {0};
    change_add(arena, &changes, build->owner.package, 0);
    const char *harm = harm_of(search, changes);
    if (harm)
        withhold(search, fix, harm);
    if (harm || !owner_is_wheel(&build->owner) || !is_gpu_package(build->overwrote) ||
        text_contains(build->overwritten_release, "+"))
        return;
    text_list words = installer_words(search, &build->owner, "uninstall");
    VEC_PUSH(arena, words, build->owner.package);
    add_step(search, fix, words, build->overwrote);
    add_step(search, fix, installer_words(search, &build->owner, "install"),
             text_format(arena, "%s==%s", build->overwrote, build->overwritten_release));
}
