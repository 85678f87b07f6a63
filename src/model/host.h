// The half of a world that is hardware and kernel: the driver's module and the GPUs.
#pragma once

#include "base/system.h"
#include "base/text.h"
#include "base/version.h"

struct gpu {
    const char *name;
    struct version cc; // compute capability
    bool cc_is_doubtful;
    const char *uuid;
    const char *bound_to; // the kernel driver that holds it: "nvidia", "nouveau", "vfio-pci"
    int minor;            // the N of /dev/nvidiaN, or -1
    bool has_node;
};

typedef VEC(struct gpu) gpu_list;

// How the placeholder for a UUID ends in a snapshot.
#define UUID_LEFT_OUT "-0000-0000-0000-000000000000"

enum host_kind { HOST_LINUX, HOST_WSL, HOST_JETSON, HOST_WINDOWS, HOST_MACOS };

// What is to add the host's driver to an image. Docker's `--gpus` stands for the legacy mode of
// NVIDIA's Container Toolkit.
enum container_runtime {
    RUNTIME_NONE,
    RUNTIME_DOCKER,
    RUNTIME_CDI,
    RUNTIME_GKE,
    RUNTIME_APPTAINER
};

// Why no module is loaded; read only when there is a GPU and no module.
struct module_state {
    const char *kernel;       // the running release
    const char *file;         // the module for that release
    const char *other_kernel; // a release that does have one, where the running one has none
    const char *disabled_by;  // the file that blacklists it
    bool secure_boot;
    bool is_unsigned;
};

// A Mac has two drivers: CUDA's, which is the host's `module`, and the display's.
struct mac {
    struct version release;
    const char *build;
    bool has_no_cuda;              // the system is too new for any CUDA driver
    const char *framework;         // the CUDA driver's folder; NULL if it is not installed
    text_list back_ends;           // the display drivers that it names: "387.10.10.10"
    const char *display;           // the version of the display driver that can load, or NULL
    bool display_is_nvidias;       // the "web driver", rather than Apple's own
    const char *web_driver_is_for; // another build, which keeps an installed one from loading
};

struct host {
    enum host_kind kind;
    bool kind_is_presumed;
    bool shows_kernel; // otherwise the tree says nothing of the module
    bool shows_gpus;   // otherwise an empty list does not mean that there is none
    bool in_container;
    enum container_runtime runtime; // of an image, which has not been started

    struct version module; // the one that is loaded; on Windows, the driver in System32
    bool module_is_open;
    bool module_is_proprietary; // both are false where the kernel does not say
    bool module_is_unreadable;
    struct module_state unloaded;
    struct version l4t; // Jetson Linux
    struct mac mac;

    gpu_list gpus;
    bool shows_devices;
    bool has_gpu_node;
    bool has_memory_node;  // /dev/nvidia-uvm
    bool has_control_node; // /dev/nvidiactl, or /dev/dxg under WSL
    const char
        *untaken_gpu; // the address of one that no driver holds, beside those that the module does
    const char *forbidden_node; // one that this user may not open
    bool can_create_nodes;      // nvidia-modprobe is installed

    struct version assumed_driver;
    struct version replaced_driver; // the module that was read, before one was assumed
    bool gpus_are_assumed;
    bool is_partly_logged; // a log has supplied what is assumed

    VEC(const struct probe *) probes;
    bool gpus_are_probed; // so they are the visible ones alone
};

// Fills in the compute capability, and the name if it has none.
void identify_gpu(struct arena *arena, const char *device_id, struct gpu *gpu);

// From a compute capability or a product's name. Its `name` is NULL if neither is known.
struct gpu gpu_by_name(struct arena *arena, const char *text, bool *is_ambiguous);

// RUNTIME_NONE for a name that is not known.
enum container_runtime runtime_named(const char *name);

// Whether the files are those of a container, or of an image for one.
bool host_runs_container(const struct host *host);
enum system host_system(const struct host *host);
// Whose numbers its driver has: WSL's is that of Windows.
enum system host_driver_system(const struct host *host);
const char *host_path_variable(const struct host *host);

// What-if overlays: each replaces what was read.
void host_assume_driver(struct host *host, struct version driver);
void host_assume_gpus(struct host *host, gpu_list gpus);
