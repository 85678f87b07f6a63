// Windows: the driver from nvcuda.dll in System32, and the GPUs from the device list.
#include "base/path.h"
#include "os/machine.h"
#include "world/binary.h"
#include "world/host/read.h"

void host_read_windows(struct tree *tree, const char *system_folder, bool is_live,
                       struct host *host)
{
    struct arena *arena = tree->arena;
    struct binary *driver = binary_at(tree, path_join(arena, system_folder, "nvcuda.dll"));
    *host = (struct host){
        .kind = HOST_WINDOWS,
        .shows_kernel =
            driver || tree_exists(tree, path_join(arena, system_folder, "kernel32.dll")),
        .module = driver ? binary_identity(driver)->version : (struct version){0}};
    device_list devices = {0};
    host->shows_gpus = is_live && machine_list_gpus(arena, &devices);
    VEC_EACH (device, devices) {
        // Without its driver, a card is called "Microsoft Basic Display Adapter" or the like.
        struct gpu gpu = {text_contains(device->name, "NVIDIA") ? device->name : NULL, .minor = -1};
        identify_gpu(arena, device->id, &gpu);
        VEC_PUSH(arena, host->gpus, gpu);
    }
}
