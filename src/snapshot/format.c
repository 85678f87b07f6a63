#include "snapshot/format.h"

#include <ctype.h>
#include <string.h>

#define REQUIRED .is_required = true
#define SYSTEM_CHOICES CHOICES("linux", "windows", "macos")

#define OF(key, kind, member, ...) FIELD(key, kind, struct gpu, member, __VA_ARGS__)
static const struct field GPU[] = {
    OF("name", WORD, name, REQUIRED),        OF("cc", VERSION, cc),
    OF("cc_doubtful", FLAG, cc_is_doubtful), OF("uuid", TEXT, uuid),
    OF("bound_to", WORD, bound_to),          OF("minor", INTEGER, minor),
    OF("has_node", FLAG, has_node),          {0},
};
#undef OF

#define OF(key, kind, member, ...) FIELD(key, kind, struct host, member, __VA_ARGS__)
static const struct field HOST[] = {
    OF("kind", CHOICE, kind, CHOICES("linux", "wsl", "jetson", "windows", "macos"), REQUIRED),
    OF("driver", VERSION, module),
    OF("gpus", LIST, gpus, ITEM(OBJECT, struct gpu, .parts = GPU)),
    OF("shows_kernel", FLAG, shows_kernel),
    OF("shows_gpus", FLAG, shows_gpus),
    OF("shows_devices", FLAG, shows_devices),
    OF("container", FLAG, in_container),
    OF("runtime", CHOICE, runtime, CHOICES("none", "docker", "cdi", "gke", "apptainer")),
    OF("module_open", FLAG, module_is_open),
    OF("module_proprietary", FLAG, module_is_proprietary),
    OF("module_unreadable", FLAG, module_is_unreadable),
    OF("kernel", TEXT, unloaded.kernel),
    OF("module_file", TEXT, unloaded.file),
    OF("other_kernel", TEXT, unloaded.other_kernel),
    OF("module_disabled_by", TEXT, unloaded.disabled_by),
    OF("secure_boot", FLAG, unloaded.secure_boot),
    OF("module_unsigned", FLAG, unloaded.is_unsigned),
    OF("l4t", VERSION, l4t),
    OF("mac_release", VERSION, mac.release),
    OF("mac_build", WORD, mac.build),
    OF("mac_without_cuda", FLAG, mac.has_no_cuda),
    OF("mac_framework", WORD, mac.framework),
    OF("mac_back_ends", LIST, mac.back_ends, WORDS),
    OF("mac_display", WORD, mac.display),
    OF("mac_display_nvidia", FLAG, mac.display_is_nvidias),
    OF("mac_web_driver_for", WORD, mac.web_driver_is_for),
    OF("gpu_node", FLAG, has_gpu_node),
    OF("memory_node", FLAG, has_memory_node),
    OF("control_node", FLAG, has_control_node),
    OF("untaken_gpu", WORD, untaken_gpu),
    OF("forbidden_node", WORD, forbidden_node),
    OF("can_create_nodes", FLAG, can_create_nodes),
    OF("assumed_driver", VERSION, assumed_driver),
    OF("replaced_driver", VERSION, replaced_driver),
    OF("gpus_assumed", FLAG, gpus_are_assumed),
    {0},
};
#undef OF

#define OF(key, kind, member, ...) FIELD(key, kind, struct stored_node, member, __VA_ARGS__)
static const struct field NODE[] = {
    OF("name", TEXT, name, REQUIRED),
    OF("kind", CHOICE, kind, CHOICES("file", "folder", "link", "special")),
    OF("unreadable", FLAG, is_unreadable),
    OF("to", TEXT, link_target),
    OF("executable", FLAG, executable),
    OF("set_id", FLAG, raises_privileges),
    OF("refused", FLAG, was_refused),
    OF("read_only", FLAG, is_read_only),
    OF("text", TEXT, text),
    OF("zeros", FLAG, holds_zeros),
    OF("binary", NUMBER, binary),
    OF("listed", CHOICE, listing, CHOICES("no", "all", "some", "refused")),
    OF("bystander", FLAG, is_private),
    OF("names", LIST, names, TEXTS),
    OF("patterns", LIST, patterns, WORDS),
    OF("absent", LIST, absent, TEXTS),
    OF("entries", LIST, entries, ITEM(OBJECT, struct stored_node, .parts = NODE)),
    {0},
};
#undef OF

static const struct field VERSION_NEED[] = {
    FIELD("file", TEXT, struct elf_version_need, file, REQUIRED),
    FIELD("name", WORD, struct elf_version_need, name, REQUIRED),
    FIELD("weak", FLAG, struct elf_version_need, weak),
    {0},
};

static const struct field VERSION_DEFINITION[] = {
    FIELD("name", WORD, struct elf_version_definition, name, REQUIRED),
    {0},
};

#define OF(key, kind, member, ...) FIELD(key, kind, struct elf, member, __VA_ARGS__)
static const struct field ELF[] = {
    OF("status", CHOICE, status,
       CHOICES("ok", "too-short", "not-elf", "other-class", "other-byte-order", "other-system",
               "not-loadable", "damaged")),
    OF("cut", FLAG, lacks_its_end),
    OF("dynamic", FLAG, is_dynamic),
    OF("binds_now", FLAG, binds_now),
    OF("no_default_folders", FLAG, no_default_folders),
    OF("executable_stack", FLAG, needs_executable_stack),
    OF("audited", FLAG, has_audit_modules),
    OF("interpreter", TEXT, interpreter),
    OF("rpath", TEXT, rpath),
    OF("runpath", TEXT, runpath),
    OF("needs", LIST, version_needs, ITEM(ROW, struct elf_version_need, .parts = VERSION_NEED)),
    OF("defines", LIST, version_definitions,
       ITEM(ROW, struct elf_version_definition, .parts = VERSION_DEFINITION)),
    {0},
};
#undef OF

static const struct field PE[] = {
    FIELD("linker", VERSION, struct pe, linker),
    FIELD("delayed", LIST, struct pe, delayed, TEXTS),
    {0},
};

static const struct field DYLIB[] = {
    FIELD("name", TEXT, struct macho_dylib, name, REQUIRED),
    FIELD("compatible", VERSION, struct macho_dylib, compatible),
    FIELD("weak", FLAG, struct macho_dylib, is_weak),
    {0},
};

static const struct field MACHO[] = {
    FIELD("compatible", VERSION, struct macho, own.compatible),
    FIELD("needs", LIST, struct macho, needs, ITEM(ROW, struct macho_dylib, .parts = DYLIB)),
    FIELD("rpaths", LIST, struct macho, rpaths, TEXTS),
    {0},
};

#define OF(key, kind, member, ...) FIELD(key, kind, struct identity, member, __VA_ARGS__)
static const struct field IDENTITY[] = {
    OF("library", COMPONENT, component),
    OF("version", VERSION, version),
    OF("only_soname", FLAG, only_soname),
    OF("cuda", VERSION, cuda),
    OF("stub", FLAG, is_stub),
    OF("compat_note", FLAG, has_compat_note),
    OF("compat_branches", LIST, compat_branches, WORDS),
    OF("cudnn_part", WORD, cudnn_part),
    OF("cudnn_parts_named", LIST, cudnn_parts_named, WORDS),
    {0},
};
#undef OF

static const struct field TARGET[] = {
    FIELD("kind", CHOICE, struct fatbin_target, kind, CHOICES("none", "ptx", "sass"), REQUIRED),
    FIELD("architecture", INTEGER, struct fatbin_target, architecture),
    FIELD("suffix", NUMBER, struct fatbin_target, suffix),
    FIELD("ptx_major", INTEGER, struct fatbin_target, ptx_major),
    FIELD("ptx_minor", INTEGER, struct fatbin_target, ptx_minor),
    FIELD("zstd", FLAG, struct fatbin_target, is_zstd),
    {0},
};

static const struct field GROUP[] = {
    FIELD("targets", LIST, struct fatbin_group, targets,
          ITEM(ROW, struct fatbin_target, .parts = TARGET)),
    FIELD("containers", NUMBER, struct fatbin_group, containers),
    FIELD("ptx_bytes", NUMBER, struct fatbin_group, ptx_bytes),
    {0},
};

#define OF(key, kind, member, ...) FIELD(key, kind, struct import_class, member, __VA_ARGS__)
static const struct field IMPORT[] = {
    OF("name", WORD, name, REQUIRED),
    OF("others", NUMBER, others, REQUIRED),
    OF("version", NUMBER, version, REQUIRED),
    OF("bound", CHOICE, binding, CHOICES("never", "call", "load", "copy"), REQUIRED),
    OF("defined_by", LIST, definers, ITEM(NUMBER, size_t)),
    OF("copied", FLAG, copied),
    {0},
};
#undef OF

static const struct field SHORTFALL[] = {
    FIELD("need", NUMBER, struct stored_shortfall, need, REQUIRED),
    FIELD("dll", NUMBER, struct stored_shortfall, dll, REQUIRED),
    FIELD("count", NUMBER, struct stored_shortfall, count),
    FIELD("first", WORD, struct stored_shortfall, first),
    {0},
};

#define OF(key, kind, member, ...) FIELD(key, kind, struct stored_cache_run, member, __VA_ARGS__)
static const struct field CACHE_RUN[] = {
    OF("folder", TEXT, folder, REQUIRED),
    OF("names", LIST, names, TEXTS),
    OF("flags", NUMBER, flags),
    OF("file", TEXT, file),
    OF("hwcap", NUMBER, legacy_hwcap),
    OF("level", WORD, hwcaps_level),
    {0},
};
#undef OF

static const struct field RPM_FILE[] = {
    FIELD("path", TEXT, struct stored_rpm_file, path, REQUIRED),
    FIELD("package", TEXT, struct stored_rpm_file, package, REQUIRED),
    {0},
};

#define OF(key, kind, member, ...) FIELD(key, kind, struct stored_binary, member, __VA_ARGS__)
static const struct field BINARY[] = {
    OF("size", NUMBER, size, REQUIRED),
    OF("same_as", NUMBER, same_as),
    OF("system", CHOICE, facts.file.system, SYSTEM_CHOICES),
    OF("has_format", FLAG, facts.file.has_format),
    OF("problem", WORD, facts.file.problem),
    OF("damaged", FLAG, facts.file.is_damaged),
    OF("machine", NUMBER, facts.file.machine),
    OF("program", FLAG, facts.file.is_program),
    OF("soname", TEXT, facts.file.soname),
    OF("needed", LIST, facts.file.needed, TEXTS),
    OF("shebang", TEXT, facts.shebang),
    OF("elf", OBJECT, facts.file.elf, .parts = ELF),
    OF("pe", OBJECT, facts.file.pe, .parts = PE),
    OF("macho", OBJECT, facts.file.macho, .parts = MACHO),
    OF("known", LIST, facets,
       ITEM(CHOICE, enum facet,
            CHOICES("links", "identity", "static_cudart", "built_against", "ld_so", "device_code",
                    "nvcc", "file_version", "cache", "rpm"))),
    OF("yes", LIST, facts.yes, WORDS),
    OF("no", LIST, facts.no, WORDS),
    OF("symbols_damaged", FLAG, facts.symbols.damaged),
    OF("imports", LIST, imports, ITEM(ROW, struct import_class, .parts = IMPORT)),
    OF("shortfalls", LIST, shortfalls, ITEM(ROW, struct stored_shortfall, .parts = SHORTFALL)),
    OF("identity", OBJECT, facts.identity, .parts = IDENTITY),
    OF("has_static_cudart", FLAG, facts.static_cudart.present),
    OF("static_cudart", VERSION, facts.static_cudart.version),
    OF("built_against_cudnn", VERSION, facts.built_against.cudnn),
    OF("cuda_suffix", WORD, facts.built_against.cuda_suffix),
    OF("cudnn_suffix", WORD, facts.built_against.cudnn_suffix),
    OF("opens_libraries", FLAG, facts.built_against.opens_libraries),
    OF("glibc", VERSION, facts.ld_so_build.glibc),
    OF("default_folders", LIST, facts.ld_so_build.default_folders, TEXTS),
    OF("cache_path", TEXT, facts.ld_so_build.cache_path),
    OF("lib_token", WORD, facts.ld_so_build.lib_token),
    OF("device_code", LIST, facts.device_code.groups,
       ITEM(OBJECT, struct fatbin_group, .parts = GROUP)),
    OF("device_code_damaged", FLAG, facts.device_code.damaged),
    OF("device_code_packed", FLAG, facts.device_code.is_packed),
    OF("nvcc", VERSION, facts.nvcc_version),
    OF("file_version", VERSION, facts.file_version),
    OF("cache", LIST, cache, ITEM(ROW, struct stored_cache_run, .parts = CACHE_RUN)),
    OF("rpm_database", FLAG, is_rpm_database),
    OF("rpm_files", LIST, rpm_files, ITEM(ROW, struct stored_rpm_file, .parts = RPM_FILE)),
    {0},
};
#undef OF

#define OF(key, kind, member, ...) FIELD(key, kind, struct event, member, __VA_ARGS__)
static const struct field EVENT[] = {
    OF("kind", CHOICE, kind,
       CHOICES("package", "extension", "library-name", "open", "nvidia-library", "absent",
               "feature"),
       REQUIRED),
    OF("package", TEXT, package, REQUIRED),
    OF("name", TEXT, name, REQUIRED),
    OF("need", CHOICE, need, CHOICES("sure", "optional", "aside")),
    OF("direct", FLAG, is_direct),
    OF("caught", FLAG, is_caught),
    OF("unsure", FLAG, is_unsure),
    {0},
};
#undef OF

static const struct field TRACE[] = {
    FIELD("key", TEXT, struct trace, key, REQUIRED),
    FIELD("events", LIST, struct trace, events, ITEM(ROW, struct event, .parts = EVENT)),
    FIELD("cut_short", FLAG, struct trace, is_cut_short),
    FIELD("blank", FLAG, struct trace, is_blank),
    FIELD("lacks_its_start", FLAG, struct trace, lacks_its_start),
    {0},
};

#define OF(key, kind, member, ...) FIELD(key, kind, struct stored_snapshot, member, __VA_ARGS__)
const struct field SNAPSHOT_FIELDS[] = {
    OF("cudawhy_snapshot", NUMBER, format, REQUIRED),
    OF("made_by", WORD, made_by),
    OF("target", TEXT, target),
    OF("imports", LIST, imports, TEXTS),
    OF("python", TEXT, python),
    OF("caveat", WORD, world.caveat),
    OF("system", CHOICE, world.system, SYSTEM_CHOICES, REQUIRED),
    OF("live", FLAG, world.is_live),
    OF("host", OBJECT, world.host, .parts = HOST, REQUIRED),
    OF("variables", LIST, world.environment.assignments, TEXTS),
    OF("working_folder", TEXT, world.working_folder, REQUIRED),
    OF("home_folder", TEXT, world.home_folder),
    OF("windows_folder", TEXT, world.windows_folder),
    OF("launcher", TEXT, world.launcher),
    OF("root", OBJECT, root, .parts = NODE, REQUIRED),
    OF("binaries", LIST, binaries, ITEM(OBJECT, struct stored_binary, .parts = BINARY)),
    OF("traces", LIST, traces, ITEM(OBJECT, struct trace, .parts = TRACE)),
    {0},
};

// Part of the format: a pattern that is added here would call a name absent in older snapshots.
static const char *const KEPT_NAMES[] = {
    "*.so",    "*.so.*",      "*.dll",      "*.pyd",        "*.dylib",   "*.pth",
    "*._pth",  "*.dist-info", "*.egg-info", "glibc-hwcaps", "tls",       "x86_64",
    "haswell", "avx512_1",    "aarch64",    "*cu*.list",    "*nv*.list", "*nccl*.list"};

bool listings_keep(const char *folder, const char *name)
{
    char lowercase[256] = {0};
    for (size_t i = 0; name[i] && i + 1 < sizeof(lowercase); i++)
        lowercase[i] = (char)tolower((unsigned char)name[i]);
    for (size_t i = 0; i < COUNT_OF(KEPT_NAMES); i++) {
        if (text_matches_glob(lowercase, KEPT_NAMES[i]))
            return true;
    }
    return text_ends_with(folder, "/conda-meta");
}
