// An imported Python package: what it was built for, and what it demands of the machine.
#pragma once

#include "model/owner.h"
#include "packages/requirement.h"

enum cudnn_demand {
    // It needs the same major, and at least the minor that it was built against.
    CUDNN_NOT_OLDER,
    CUDNN_SAME_MINOR,
    // It compares the versions, and goes on whatever it finds.
    CUDNN_ONLY_LOGS,
    // It has no check, or the user has switched the check off.
    CUDNN_UNCHECKED,
};

// What is particular to a package that is compiled against one release of PyTorch.
struct extension {
    // This is empty for any other package.
    text_list binaries;
    // The one release that its metadata allows.
    struct version torch;
    // How many parts of its CUDA version its import compares with PyTorch's.
    int cuda_parts;
    // Its std::string is not that of PyTorch.
    bool has_other_abi;
};

enum lack_kind {
    LACKS_BUILD_FOR_CUDA,
    LACKS_HOST_COMPILER,
    LACKS_CUDA_TOOL,
    LACKS_LIBRARY,
    LACKS_MODULE
};

// Whether the program uses a feature: its code does, or it imports the package, or only another
// package does.
enum use { USE_SURE, USE_LIKELY, USE_POSSIBLE };

// Something that a framework looks for in its own way, and does not find.
struct lack {
    enum lack_kind kind;
    const char *what;
    const char *evidence;
    // The id of its cure, and the link or the package that the cure names.
    const char *cure;
    const char *name;
    // What would have to be installed, where the package itself says so.
    const char *requirement;
    // Just this fails without it, in words. It is NULL if the whole package does.
    const char *feature;
    enum use use;
    bool stops_import;
};

// The oldest release of one of NVIDIA's libraries that a framework accepts.
struct floor {
    const char *component;
    struct version version;
};

struct build {
    const char *module;
    const char *title;
    // The version as the package writes it, such as "2.5.1+cu124".
    const char *release;
    struct version version;
    const char *folder;
    requirement_list requirements;
    struct owner owner;

    bool is_cpu_only;
    // Many packages depend on its CPU build, so that one may well be there on purpose.
    bool cpu_is_usual;
    // The platform of a build that is not judged, such as "AMD's ROCm".
    const char *other_vendor;
    // The distribution with CUDA that this one was installed over.
    const char *overwrote;
    const char *overwritten_release;
    // The id of the cure for a build without CUDA, if it has one of its own.
    const char *cuda_cure;
    // Its files are gone, though it counts as installed.
    bool is_emptied;
    // What can be had for this system, where the tables of packages do not cover it.
    const char *other_builds;
    // The environment's own copy, which this one in the user site comes before.
    const char *hides;

    // It is in the process because another module imports it.
    bool is_implied;
    // There is no recipe for it, so it is judged by its binaries alone.
    bool is_general;
    // The recipe did not find what it follows in this release, so its loads are only presumed.
    bool is_presumed;
    // The recipe was not compared with so new a release, which may have further steps.
    bool is_newer_than_known;
    // The import goes on without its GPU code if that fails to load.
    bool survives_failure;
    // Its import is seen to load its binaries only under conditions, or under `try`.
    bool loads_nothing_surely;
    bool falls_back_to_cpu;
    bool compiles_its_kernels;
    // It opens the first libraries that it finds, of whichever CUDA.
    bool takes_any_cuda;
    // It does much of its work without cuBLAS and the like.
    bool needs_few;
    // It looks into the `nvidia` wheels by itself.
    bool finds_wheels;
    // Its libraries are found only after the program makes this call.
    const char *needs_call;
    // On Windows, this script adds folders for DLLs of its own choosing.
    const char *adds_folders;

    struct version cuda;
    struct version cudnn;
    // Where `cudnn` was read, in words: "its code".
    const char *cudnn_from;
    bool cudnn_is_doubtful;
    bool does_without_cudnn;
    enum cudnn_demand cudnn_demand;
    // It refuses to start beside an unsupported GPU, even one that it would not use.
    bool refuses_any_unfit_gpu;
    VEC(struct floor) floors;
    VEC(struct lack) lacks;
    struct extension extension;
};
