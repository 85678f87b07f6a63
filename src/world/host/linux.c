// Reads /proc and /sys. It never opens a device node or a PCI `config`, which would wake the GPU.
#include "world/host/read.h"

#include "base/path.h"
#include "base/regex.h"
#include "knowledge/gpus.h"

#include <string.h>

static const char PCI_DEVICES[] = "/sys/bus/pci/devices";
static const char DRIVER_GPUS[] = "/proc/driver/nvidia/gpus";

static const char *field(struct tree *tree, const char *folder, const char *name,
                         const char *pattern)
{
    struct arena *arena = tree->arena;
    return regex_first(arena, pattern, tree_read_text(tree, arena, path_join(arena, folder, name)));
}

static void read_module(struct tree *tree, struct host *host)
{
    static const char path[] = "/proc/driver/nvidia/version";
    const char *line = field(tree, "/", path, "\\A(.*)");
    host->module = version_parse(regex_first(tree->arena, "\\s(\\d+\\.\\d[\\d.]*)(?:\\s|$)", line));
    host->module_is_open = text_contains(line, "Open Kernel Module");
    host->module_is_proprietary = text_contains(line, "Kernel Module") && !host->module_is_open;
    if (!version_known(host->module))
        host->module = version_parse(field(tree, "/sys/module/nvidia", "version", "(\\S+)"));
    host->module_is_unreadable =
        !version_known(host->module) &&
        (tree_exists(tree, path) || tree_find(tree, path)->presence == UNREADABLE);
}

static struct gpu read_gpu(struct tree *tree, const char *address)
{
    struct arena *arena = tree->arena;
    const char *device = path_join(arena, PCI_DEVICES, address);
    const char *information =
        tree_read_text(tree, arena, text_format(arena, "%s/%s/information", DRIVER_GPUS, address));
    const char *minor = regex_first(arena, "^Device Minor:\\s*(\\d{1,3})\\s*$", information);
    const char *driver = tree_find_link(tree, path_join(arena, device, "driver"))->link_target;
    struct gpu gpu = {
        .name = regex_first(arena, "^Model:[ \\t]*+(?!Unknown)([^?\\n]*[^?\\s])", information),
        .uuid = regex_first(arena, "^GPU UUID:\\s*(GPU-[-\\da-f]+)", information),
        .bound_to = driver ? path_name(driver) : NULL,
        .minor = minor ? version_parse(minor).part[0] : -1,
    };
    gpu.has_node = minor && tree_exists(tree, text_format(arena, "/dev/nvidia%d", gpu.minor));
    identify_gpu(arena, field(tree, device, "device", "^0x([\\da-f]{4})\\s*$"), &gpu);
    return gpu;
}

static void read_gpus(struct tree *tree, struct host *host)
{
    struct arena *arena = tree->arena;
    // The driver's own list is the better one: it leaves out what nouveau or a guest holds.
    text_list addresses = text_list_sorted(arena, tree_list(tree, DRIVER_GPUS));
    bool is_listed = addresses.count;
    text_list devices = text_list_sorted(arena, tree_list(tree, PCI_DEVICES));
    bool bus_is_read = tree_is_folder(tree, PCI_DEVICES) && !tree_hides(tree, PCI_DEVICES);
    VEC_EACH (address, devices) {
        const char *device = path_join(arena, PCI_DEVICES, *address);
        if (is_listed &&
            tree_find_link(tree, path_join(arena, device, "driver"))->presence != ABSENT)
            continue;
        const char *vendor = tree_read_text(tree, arena, path_join(arena, device, "vendor"));
        const char *class =
            text_starts_with(vendor, "0x10de") ? field(tree, device, "class", "(\\S+)") : "other";
        bus_is_read &= text_is_set(vendor) && class;
        if (text_starts_with(class, "0x03") && !is_listed)
            VEC_PUSH(arena, addresses, *address);
        else if (text_starts_with(class, "0x03") && !text_list_has(addresses, *address))
            host->untaken_gpu = *address;
    }

    VEC_EACH (address, addresses)
        VEC_PUSH(arena, host->gpus, read_gpu(tree, *address));
    // A sandbox may pass the device nodes through and show neither list.
    host->has_gpu_node = tree_glob(tree, "/dev", "nvidia[0-9]*").count > 0;
    host->shows_gpus = host->gpus.count || (bus_is_read && !host->has_gpu_node);
}

static void read_nodes(struct tree *tree, struct host *host)
{
    host->shows_devices = tree_exists(tree, "/dev/null") || tree_list(tree, "/dev").count;
    host->has_control_node =
        tree_exists(tree, host->kind == HOST_WSL ? "/dev/dxg" : "/dev/nvidiactl");
    host->shows_devices &= tree_find(tree, "/dev/nvidiactl")->presence != UNREADABLE;
    host->has_memory_node = tree_exists(tree, "/dev/nvidia-uvm");
    host->can_create_nodes = tree_exists(tree, "/usr/bin/nvidia-modprobe");
    const struct node *control = tree_find(tree, "/dev/nvidiactl");
    if (control->presence == PRESENT && control->kind == NODE_SPECIAL &&
        !tree->storage->may_use(tree->storage, control->path))
        host->forbidden_node = control->path;
}

static bool read_jetson(struct tree *tree, struct host *host)
{
    struct arena *arena = tree->arena;
    const char *release = tree_read_text(tree, arena, "/etc/nv_tegra_release");
    struct cursor names = tree_read(tree, arena, "/proc/device-tree/compatible");
    FOR_EACH_ROW (chip, tegra_chips) {
        if (names.size && memmem(names.data, names.size, chip->chip, strlen(chip->chip)))
            VEC_PUSH(arena, host->gpus,
                     (struct gpu){.name = chip->name, .cc = version_parse(chip->cc), .minor = -1});
    }
    const char *major = regex_first(arena, "\\bR(\\d+)", release);
    const char *revision = regex_first(arena, "REVISION:\\s*([\\d.]+)", release);
    if (major)
        host->l4t = version_parse(text_format(arena, "%s.%s", major, revision ? revision : ""));
    host->shows_gpus = host->gpus.count > 0;
    return release || host->gpus.count || field(tree, "/sys/devices/soc0", "family", "(?i)(tegra)");
}

static bool is_container(struct tree *tree)
{
    return tree_exists(tree, "/.dockerenv") || tree_exists(tree, "/run/.containerenv") ||
           tree_exists(tree, "/.singularity.d") ||
           tree_exists(tree, "/run/secrets/kubernetes.io") ||
           field(tree, "/proc/1", "cgroup", "/(docker|kubepods|libpod|lxc)");
}

void host_read(struct tree *tree, struct host *host)
{
    *host = (struct host){.in_container = is_container(tree)};
    text_list words = text_words(
        tree->arena, tree_read_text(tree, tree->arena, "/proc/sys/kernel/osrelease"), " \t\n");
    const char *kernel = words.count ? words.items[0] : NULL;
    if (tree_exists(tree, "/dev/dxg") || tree_is_folder(tree, "/usr/lib/wsl/lib") ||
        (kernel && strcasestr(kernel, "microsoft"))) {
        host->kind = HOST_WSL;
    } else if (read_jetson(tree, host)) {
        host->kind = HOST_JETSON;
    } else {
        read_module(tree, host);
        read_gpus(tree, host);
    }
    read_nodes(tree, host);
    host->shows_kernel = kernel || version_known(host->module) ||
                         tree_exists(tree, "/proc/modules") || tree_exists(tree, "/proc/version") ||
                         tree_is_folder(tree, PCI_DEVICES);
    if (host->kind == HOST_LINUX && host->gpus.count && !version_known(host->module)) {
        host->unloaded.kernel = kernel;
        host_read_module_state(tree, &host->unloaded);
    }
}
