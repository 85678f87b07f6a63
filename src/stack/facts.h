// What is known of each process, in the terms that the rules judge. Any fact may be unknown: NULL,
// or a version without parts.
#pragma once

#include "loader/load_map.h"

enum version_source {
    VERSION_UNKNOWN,
    VERSION_FROM_BYTES,
    VERSION_FROM_SIBLING, // the bytes of the file beside it that answers for its version
    VERSION_FROM_PACKAGE,
    VERSION_FROM_NAME,
    VERSION_FROM_LOG,
};

struct owner {
    const char *manager; // "pip", "uv", "conda", "dpkg", "rpm", "nvidia-installer"
    const char *package;
    const char *prefix; // of the conda environment
    struct version version;
    const char *rival; // another installed wheel that lists the same file
    struct version rival_version;
    bool is_nobody; // the package databases were read, and none claims the file
};

// One of NVIDIA's libraries that lies on the disk and is not loaded.
struct copy {
    const char *path;
    const char *folder; // as the user would name it
    const char *soname;
    struct identity identity;
    const char *reason;
    bool has_requested_name; // its folder offers it under the name that is asked for
    const char *link;        // the link in its folder that could be pointed at it, or NULL
    bool awaits_ldconfig;
    bool is_foreign;  // for another system or processor
    bool is_searched; // its folder would be reached, if nothing came before it
};

struct build;

struct library {
    const struct build *build; // whose import asked for it; NULL outside Python
    enum system system;
    const char *name;
    const char *stem; // "libcudnn_ops"
    enum load_status status;
    enum load_time when;
    bool by_dlopen;
    bool is_preload;
    bool is_interpreter;
    bool is_observed;      // a real process has mapped it
    bool is_only_foreseen; // a real process has not asked for it
    bool is_replaced;      // and the file is no longer at `path`
    const char *needed_by;
    const char *asked_for; // the file that was started or opened, and that needs it in the end

    const char *path; // symlinks resolved; NULL unless a file was chosen
    const char *opened_as;
    const char *problem; // why that file is unusable
    enum found_by found_by;
    const char *path_owner; // whose RPATH or RUNPATH
    bool in_system_folder;
    bool is_systems;   // it comes with Windows or macOS
    bool skips_path;   // on Windows: its search leaves PATH out
    bool is_protected; // on macOS: its search leaves the variables out
    const char *rival; // on Windows: a copy that may be taken as well
    text_list reach;   // on Windows and macOS: every folder of its search
    VEC(struct attempt) attempts;
    const char *lacks_capability; // these four as in `struct request`
    bool misses_mount;
    bool is_activated;
    bool is_pending;

    struct identity identity; // of a library that was not found, only the component
    struct version version;
    enum version_source version_from;
    struct owner owner;
    VEC(struct copy) copies;
};

struct symbol_fault {
    const char *user;
    const struct library *provider;
    const char *version;
    const char *symbol;
    size_t further_symbols;
    bool fails_at_load;
    struct version toolset; // of Visual C++, where all that is wrong is a runtime older than that
    const char *newer;      // a copy of the provider that does define the version
};

// A process may hold several: most of NVIDIA's libraries have one linked in.
struct runtime {
    struct version cuda;
    const char *path; // of libcudart, or of the file that it is linked into
    bool is_static;
    bool is_own; // the program brings it along
    const struct build *build;
};

struct kernels {
    const char *path;
    const struct fatbin *code;
    const struct build *build;
    bool is_in_target;
    bool is_optional;
};

enum cudnn_demand {
    CUDNN_NOT_OLDER, // the same major, and at least the minor that it was built against
    CUDNN_SAME_MINOR,
    CUDNN_ONLY_LOGS, // compares, and goes on whatever it finds
    CUDNN_UNCHECKED, // it has no check, or the user has switched that off
};

// What is particular to a package that is compiled against one release of PyTorch.
struct extension {
    text_list binaries;   // empty for any other package
    struct version torch; // the one release that its metadata allows
    int cuda_parts;       // how many parts of its CUDA version its import compares with PyTorch's
    bool has_other_abi;   // its std::string is not PyTorch's
};

enum lack_kind { LACKS_BUILD_FOR_CUDA, LACKS_HOST_COMPILER, LACKS_CUDA_TOOL, LACKS_LIBRARY };

// Something that a framework looks for in its own way, and does not find.
struct lack {
    enum lack_kind kind;
    const char *what;
    const char *evidence;
    const char *advice;
};

struct floor {
    const char *component;
    struct version version;
};

struct build {
    const char *module;
    const char *title;
    const char *release; // as written: "2.5.1+cu124"
    struct version version;
    const char *folder;
    const char *metadata; // the text of its wheel's METADATA
    struct owner owner;
    bool is_cpu_only;
    const char *other_vendor; // "AMD's ROCm", of a build that is not judged
    bool cpu_is_usual;        // many packages depend on its CPU build
    const char *overwrote;    // the CUDA distribution that this one was installed over
    const char *other_builds; // what can be had for this system, where the tables of packages are
                              // not for it
    const char *needs_call;   // without which its libraries are not found
    const char *adds_folders; // on Windows: a script that adds folders of its own choosing
    VEC(struct floor) floors;
    VEC(struct lack) lacks;
    struct extension extension;
    const char *hides; // the environment's own copy, which this one in the user site comes before
    bool is_implied;   // it is here because another module imports it
    bool is_general;   // it has no script of its own
    bool survives_failure; // it is imported all the same, without its GPU code
    bool is_newer_than_known;
    bool compiles_its_kernels;
    bool takes_any_cuda; // it opens libraries without asking for its own CUDA's
    bool needs_few;      // it does much without cuBLAS and the like
    bool does_without_cudnn;
    bool falls_back_to_cpu;
    bool finds_wheels; // looks into the `nvidia` wheels by itself
    struct version cuda;
    struct version cudnn;
    const char *cudnn_from; // in words: "its code"
    bool cudnn_is_doubtful;
    enum cudnn_demand cudnn_demand;
    bool refuses_any_unfit_gpu; // even one that it would not use
};

// Something that people read a version from, and that is not the library.
struct label {
    const struct library *library;
    const char *what; // in words: "the variable `CUDNN_VERSION`"
    struct version says;
};

// Between a real process and its prediction. A path is NULL where there is no file.
struct difference {
    const char *name;
    const char *predicted;
    const char *observed;
};

struct process {
    const struct observation *observation; // NULL unless it is a real one
    const char *id;
    const char *program;
    struct environment environment;
    const char *user_site; // of a Python that reads one
    bool uses_cuda;
    bool is_logged;      // only a log tells of it, and so little is known
    bool is_incomplete;  // something that the verdict needs could not be read; a doubt says what
    bool is_unpredicted; // a real one whose program can no longer be read
    bool is_incidental;  // of a package that others bring along, and that may never be used
    const char *choice;  // shared by the back ends of which an application takes one
    bool has_back_ends;  // the processes after it stand for its use of CUDA
    bool is_build;       // stands for compiling
    bool is_machine;     // stands for any program that the machine's own toolkit builds
    const char *replaced_by;     // a wheel's requirement for another release of its framework
    const char *foreign_machine; // the processor that it is for, if the tree is for another

    text_list absent_modules; // that its script imports, and its Python does not have
    VEC(struct build) builds;
    VEC(struct library) libraries;
    VEC(struct copy) idle_cudnns; // beside a framework that asks for none
    VEC(struct symbol_fault) symbol_faults;
    VEC(struct runtime) runtimes;
    VEC(struct kernels) kernels;
    VEC(struct label) labels;
    VEC(struct difference) differences;
    doubt_list doubts;
};

// Libraries that a log shows a process to ask for, and no file does.
struct sought {
    const char *by; // the id of that process
    text_list names;
};

struct toolkit {
    const char *folder;
    const char *cudart;
    struct version version;
};

struct compiler {
    const char *path;      // NULL if there is none
    const char *chosen_by; // "PATH", "CUDA_HOME"
    struct version version;
    bool is_clang;
};

// What a build from source would pick.
struct toolchain {
    const struct process *judged_with; // NULL if it was not read
    bool must_work;
    const char *home; // CUDA_HOME or the like, as it was given; else nvcc's own root
    struct compiler nvcc;
    struct compiler nvcc_on_path;
    VEC(struct compiler) other_nvccs;
    struct compiler host;
    VEC(struct compiler) other_hosts;
    struct version newest_host; // of that kind, that nvcc accepts
    const char *limit_from;     // its host_config.h, or NULL for the table
    bool allows_any_host;
    const char *cudnn_header;
    struct version cudnn;
};

struct examination {
    const char *subject; // "python 3.11", "program", "folder"
    const char *path;
    const char *inactive_conda;  // the conda environment that it is in, unless that is activated
    const char *kernel;          // the kernel.json that starts it, or NULL
    const struct python *python; // NULL unless it is one
    const struct wheel *wheel;   // NULL unless it is one
    struct host host;
    struct toolkit toolkit; // looked for only when no target is given
    struct toolchain toolchain;
    VEC(struct process) processes;
    size_t places;       // that their searches have come to
    size_t libraries;    // that they have asked for
    const char *refusal; // one line that names the limit at which it was given up
    doubt_list doubts;
};

// NULL if the process has not imported it.
const struct build *process_build(const struct process *process, const char *module);
// The first library of that component that has a file or is assumed, else the first miss, else
// NULL. Of cuDNN it gives the front.
const struct library *process_library(const struct process *process, const char *component);
bool library_is_loaded(const struct library *library);
// Whether a folder on the system's variable for libraries could come before what is taken now.
bool library_yields_to_variable(const struct library *library);
bool owner_is_wheel(const struct owner *owner);
