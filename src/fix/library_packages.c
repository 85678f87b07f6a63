// NVIDIA's libraries as packages: the oldest release that will do.
#include "base/path.h"
#include "base/regex.h"
#include "fix/harm.h"
#include "knowledge/libraries.h"
#include "process/owners.h"
#include "python/python.h"
#include "rules/advice.h"
#include "rules/rules.h"

struct release {
    const struct library_packages_row *row;
    struct version version;
    bool is_installed;
    const char *harm; // of the releases that were passed over, where none is left
};

static const char *packaged_component(const struct library *library)
{
    const struct components_row *row = library->identity.component;
    return !row                                           ? ""
           : text_equal(row->component, "cublaslt")       ? "cublas"
           : text_equal(row->component, "nvrtc-builtins") ? "nvrtc"
                                                          : row->component;
}

static struct version cuda_around(const struct package_search *search,
                                  const struct library *library)
{
    const struct process *process = search->context->process;
    const struct library *cudart = process_library(process, "cudart");
    if (library->build && version_known(library->build->cuda))
        return library->build->cuda;
    if (process->runtimes.count)
        return process->runtimes.items[0].cuda;
    if (cudart)
        return version_cut(library_name_version(path_name(cudart->name)), 1);
    return version_known(library->identity.cuda) ? library->identity.cuda
                                                 : version_cut(search->context->driver.cuda, 1);
}

// The CUDA whose package has the name that is asked for; unknown if there is no such package.
static struct version cuda_of(const struct package_search *search, const struct library *library)
{
    struct version around = cuda_around(search, library);
    struct version cuda = {0};
    bool is_listed = false;
    FOR_EACH_ROW (row, sonames) {
        if (!soname_row_is(row, path_name(library->name)))
            continue;
        is_listed = true;
        struct version first = version_parse(row->cuda_first);
        if (table_has(row->pip_package) && first.part[0] == around.part[0])
            return around;
        cuda = table_has(row->pip_package) && !version_known(cuda) ? version_cut(first, 1) : cuda;
    }
    return !is_listed || identity_is(&library->identity, "cudnn") ? around : cuda;
}

// What the framework itself requires of that wheel, which pip would otherwise find in conflict.
static struct version pin_of(const struct package_search *search, const struct library *library,
                             const char *package)
{
    const struct build *build = library->build;
    return version_parse(
        build ? requirements_bound(search->world->arena, build->requirements, package, "==")
              : NULL);
}

static bool cudnn_fits(const struct package_search *search, const struct library *library,
                       struct version version, struct version cuda)
{
    const struct library *front = process_library(search->context->process, "cudnn");
    struct version built = library->build ? library->build->cudnn : (struct version){0};
    struct version major = library_name_version(path_name((front ? front : library)->name));
    bool only_same_minor = library->build && library->build->cudnn_demand == CUDNN_SAME_MINOR;
    if (version_differs(version_cut(version_known(major) ? major : built, 1), version) ||
        version_below(version, version_cut(built, 2)) ||
        (only_same_minor && version_differs(version_cut(built, 2), version)) ||
        (front && cudnn_front_is_alone(front) && version_below(version, front->version)))
        return false;
    bool exact = false;
    const struct cudnn_releases_row *row = cudnn_release_find(version, cuda, &exact);
    VEC_EACH (seen, search->context->gpus) {
        if (row && !seen->is_hidden && version_below(seen->gpu->cc, version_parse(row->cc_min)))
            return false;
    }
    return true;
}

static bool has_copy_in_wheel(const struct library *library)
{
    VEC_EACH (copy, library->copies) {
        if (copy->has_requested_name && text_contains(copy->path, "-packages/nvidia/"))
            return true;
    }
    return false;
}

static const char *harm_of_release(const struct package_search *search, const char *package,
                                   const char *version)
{
    struct package_change change = {package, version, .brings_cuda = 0};
    return harm_of(search, (package_change_list){&change, 1, 1});
}

// Without a floor, or where the library only has to be newer, the newest is the safe choice.
static struct release find_release(const struct package_search *search,
                                   const struct library *library, struct version least,
                                   const char *manager, bool is_shared)
{
    struct version cuda = cuda_of(search, library);
    const char *component = packaged_component(library);
    bool is_cudnn = text_equal(component, "cudnn");
    bool takes_oldest = least.count >= 2;
    struct release best = {0};
    FOR_EACH_ROW (row, library_packages) {
        if (!text_equal(row->component, component) || !text_equal(row->manager, manager) ||
            version_parse(row->cuda).part[0] != cuda.part[0] ||
            !platform_fits(search, row->machine, row->glibc) ||
            !cuda_fits(search->context, version_parse(row->cuda)))
            continue;
        text_list versions = text_words(search->world->arena, row->versions, " ");
        struct version pin = pin_of(search, library, row->package);
        // A wheel that is there, and only not found, stays as it is.
        const char *own =
            is_shared && !library->path ? installed_version(search, row->package) : NULL;
        if (own && !version_below(version_parse(own), least) &&
            (!is_cudnn || cudnn_fits(search, library, version_parse(own), version_cut(cuda, 1))) &&
            has_copy_in_wheel(library))
            return (struct release){row, version_parse(own), .is_installed = true};
        if (text_list_has(versions, pin.text) && !version_below(pin, least) &&
            !text_equal(pin.text, library->owner.version.text) &&
            (!is_cudnn || cudnn_fits(search, library, pin, version_cut(cuda, 1))) &&
            !(is_shared && harm_of_release(search, row->package, pin.text)))
            return (struct release){row, .version = pin};
        VEC_EACH (text, versions) {
            struct version version = version_parse(*text);
            bool is_better = !best.row || version_below(version, best.version) == takes_oldest;
            if (!is_better || (takes_oldest && version_below(version, least)) ||
                (is_cudnn && !cudnn_fits(search, library, version, version_cut(cuda, 1))))
                continue;
            const char *harm = is_shared ? harm_of_release(search, row->package, *text) : NULL;
            if (!harm)
                best = (struct release){row, .version = version};
            else if (!best.row)
                best.harm = harm;
        }
    }
    return best;
}

// A newer NVRTC than the driver may emit PTX that the driver cannot compile.
static struct version floor_of(const struct package_search *search, const struct library *library,
                               const struct wanted_package *wanted)
{
    const struct build *build = library->build;
    if (identity_is(&library->identity, "cudnn"))
        return wanted->version.count >= 2 || !build ? wanted->version
                                                    : version_cut(build->cudnn, 2);
    if (identity_is(&library->identity, "nvrtc-builtins"))
        return library_name_version(library->name);
    if (identity_is(&library->identity, "nvrtc") && !library->path) {
        struct version cuda = cuda_of(search, library);
        return version_below(search->context->driver.cuda, cuda) ? search->context->driver.cuda
                                                                 : cuda;
    }
    return library->path ? wanted->version : (struct version){0};
}

bool choose_system_package(const struct package_search *search, struct fix *fix, const char *apt,
                           const char *dnf)
{
    const struct library *library = fix->wanted.library;
    struct owner owner = library->owner.manager || !library->path
                             ? library->owner
                             : rpm_owner(owners_of(search->world), library->path);
    bool is_dpkg = text_equal(owner.manager, "dpkg");
    if (!is_dpkg && !text_equal(owner.manager, "rpm"))
        return false;
    text_list words = {0};
    add_words(search->world->arena, &words, is_dpkg ? apt : dnf);
    VEC_PUSH(search->world->arena, words, owner.package);
    VEC_PUSH(search->world->arena, fix->steps, words);
    fix->needs_root = true;
    fix->effort = EFFORT_PACKAGE;
    return true;
}

// The packages go into the Python's environment, or else into a folder of the user's own.
struct destination {
    const struct owner *owner; // NULL for the latter
    const char *site;
    bool needs_path;
};

static struct destination destination_for(const struct package_search *search,
                                          const struct library *library)
{
    struct arena *arena = search->world->arena;
    const struct build *build = library->build;
    const struct python *python = search->diagnosis->examination.python;
    if (library->owner.prefix ||
        (python && owner_is_wheel(&library->owner) && library->path &&
         (library->system == SYSTEM_LINUX || text_contains(library->path, "/nvidia/"))))
        return (struct destination){.owner = &library->owner};
    if (python && build && build->owner.prefix)
        return (struct destination){.owner = &build->owner};
    if (python && build && owner_is_wheel(&build->owner) &&
        !text_starts_with(build->folder, "/usr/")) {
        const char *site = regex_first(arena, "\\A(.*-packages)/", build->folder);
        if (site)
            return (struct destination){&build->owner, site, library->path || !build->finds_wheels};
    }
    const char *home = search->world->system == SYSTEM_LINUX ? world_home(search->world) : NULL;
    return (struct destination){
        NULL, text_starts_with(home, "/") ? path_join(arena, home, ".local/lib/cuda-wheels") : NULL,
        true};
}

static text_list start_command(const struct package_search *search, struct destination to)
{
    if (to.owner)
        return installer_words(search, to.owner, "install");
    text_list words = {0};
    add_words(search->world->arena, &words, "python3 -m pip install --upgrade --target");
    VEC_PUSH(search->world->arena, words, to.site);
    return words;
}

static bool is_wanted(const struct package_search *search, const struct library *library,
                      const struct wanted_package *wanted)
{
    return library == wanted->library ||
           (!wanted->library->path && !library->path && library->identity.component &&
            finding_is_about(search->finding, library->name));
}

// Where another package holds cuDNN at a later major, a later release of the framework can share
// it. Returns the requirement for that release, or NULL.
static const char *release_for_installed_cudnn(const struct package_search *search,
                                               const struct library *library)
{
    struct arena *arena = search->world->arena;
    const struct build *build = library->build;
    if (!build || !identity_is(&library->identity, "cudnn"))
        return NULL;
    struct version held = version_parse(
        installed_version(search, text_format(arena, "nvidia-cudnn-cu%d", build->cuda.part[0])));
    FOR_EACH_ROW (row, cudnn_users) {
        if (text_equal(row->module, build->module) &&
            held.part[0] == version_parse(row->cudnn).part[0] &&
            version_below(build->version, version_parse(row->version)) &&
            !harm_of_release(search, row->requirement, row->version))
            return text_format(arena, "%s>=%s,<%d", row->requirement,
                               version_cut(version_parse(row->version), 2).text,
                               version_parse(row->version).part[0] + 1);
    }
    return NULL;
}

static bool write_install(const struct package_search *search, struct fix *fix,
                          struct destination to)
{
    struct arena *arena = search->world->arena;
    bool is_conda = to.owner && to.owner->prefix;
    text_list words = start_command(search, to);
    text_list names = {0};
    text_list folders = {0};
    VEC_EACH (library, search->context->process->libraries) {
        if (!is_wanted(search, library, &fix->wanted))
            continue;
        struct release release =
            find_release(search, library, floor_of(search, library, &fix->wanted),
                         is_conda ? "conda" : "pip", to.owner && !is_conda);
        const char *later = release.harm ? release_for_installed_cudnn(search, library) : NULL;
        if (later) {
            text_list_add_once(arena, &words, later);
            text_list_add_once(
                arena, &names,
                text_format(arena, "`%s`, which can share the installed cuDNN", later));
            if (to.needs_path)
                text_list_add_once(arena, &folders, path_join(arena, to.site, "nvidia/cudnn/lib"));
            continue;
        }
        if (release.harm) {
            withhold(search, fix, release.harm);
            return true;
        }
        // A wheel has no link without a version.
        if (!release.row ||
            (!is_conda && text_ends_with(library->name, ".so") && !library->identity.cudnn_part))
            return false;
        const char *name = text_format(arena, "%s%s%s", release.row->package,
                                       is_conda ? "=" : "==", release.version.text);
        // pip takes a wheel that has lost its files to be installed already.
        if (to.owner && !is_conda && !release.is_installed && !has_copy_in_wheel(library) &&
            !text_equal(library->owner.package, release.row->package) &&
            text_equal(installed_version(search, release.row->package), release.version.text)) {
            text_list_add_once(arena, &words, "--force-reinstall");
            text_list_add_once(arena, &words, "--no-deps");
        }
        if (!release.is_installed) {
            text_list_add_once(arena, &words, name);
            text_list_add_once(arena, &names, text_format(arena, "`%s`", release.row->package));
        }
        if (to.needs_path)
            text_list_add_once(arena, &folders,
                               text_format(arena, "%s/nvidia/%s/%s", to.site, release.row->folder,
                                           library->system != SYSTEM_WINDOWS         ? "lib"
                                           : text_equal(release.row->folder, "cu13") ? "bin/x86_64"
                                                                                     : "bin"));
    }
    if (!names.count) {
        fix->summary = NULL;
        return true;
    }
    const char *summary =
        CURE_TEXT(search->context, "install-packages", "packages", text_join(arena, names, ", "),
                  "offer", to.needs_path ? "and have it found first" : NULL);
    struct fix offer = advise_folders(search->context, summary, folders);
    if (to.needs_path && fix->wanted.library->skips_path) {
        offer = advise_dll_folders(search->context, folders);
        summary = CURE_TEXT(search->context, "install-library", "library",
                            text_join(arena, names, ", "), "offer", offer.summary);
    }
    *fix = (struct fix){summary, offer.change, .effort = EFFORT_PACKAGE, .then = "restart"};
    if (!to.needs_path)
        fix->change = (struct change){0};
    VEC_PUSH(arena, fix->steps, words);
    return true;
}

// A cuDNN from before the table came from the user's own channels. conda changes nothing unless
// those have the release, and it keeps every other package's requirements.
static bool choose_old_conda_release(const struct package_search *search, struct fix *fix)
{
    const struct owner *owner = &fix->wanted.library->owner;
    struct version wanted = fix->wanted.version;
    bool is_older = owner->prefix && text_equal(owner->package, "cudnn") && wanted.count >= 2;
    FOR_EACH_ROW (row, library_packages) {
        if (text_equal(row->package, "cudnn"))
            is_older &= wanted.part[0] < version_parse(row->versions).part[0];
    }
    if (!is_older)
        return false;
    struct arena *arena = search->world->arena;
    text_list words = {0};
    add_words(arena, &words, "conda install --prefix");
    VEC_PUSH(arena, words, owner->prefix);
    VEC_PUSH(arena, words, text_format(arena, "cudnn=%s", wanted.text));
    VEC_PUSH(arena, fix->steps, words);
    fix->effort = EFFORT_PACKAGE;
    return true;
}

void choose_libraries(const struct package_search *search, struct fix *fix)
{
    const struct library *library = fix->wanted.library;
    struct destination to = destination_for(search, library);
    // Nothing that is installed elsewhere gets past an RPATH or a full path.
    bool is_reachable = !to.needs_path || !library->path || library_yields_to_variable(library);
    if ((to.owner || to.site) && is_reachable && write_install(search, fix, to))
        return;
    if (choose_old_conda_release(search, fix))
        return;
    if (version_below(library->version, fix->wanted.version) &&
        library->version.part[0] == fix->wanted.version.part[0] &&
        choose_system_package(search, fix, "sudo apt install --only-upgrade", "sudo dnf upgrade"))
        return;
    struct version cuda = cuda_of(search, library);
    if (!library->path && version_below(search->context->driver.cuda, version_cut(cuda, 1)))
        add_evidence(search->context, search->finding,
                     "it is of CUDA %d, and the driver runs CUDA up to %s", cuda.part[0],
                     search->context->driver.cuda.text);
    else if (identity_is(&library->identity, "cudnn") && version_known(cuda) &&
             (to.owner || to.site) && is_reachable && !search->is_fixed)
        add_evidence(search->context, search->finding,
                     "cudawhy knows no package of cuDNN that fits this program and machine");
}
