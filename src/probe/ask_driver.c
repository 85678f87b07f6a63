// A program of its own, which cudawhy carries inside it: a static executable cannot load a driver,
// and a driver may crash or hang its caller. It prints one fact a line, as soon as it has it.
#include "ask_driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

// From cuda.h.
enum { COMPUTE_CAPABILITY_MAJOR = 75, COMPUTE_CAPABILITY_MINOR = 76 };

static void print_gpus(FILE *out, void *driver)
{
    int (*get_count)(int *) = dlsym(driver, "cuDeviceGetCount");
    int (*get_device)(int *, int) = dlsym(driver, "cuDeviceGet");
    int (*get_name)(char *, int, int) = dlsym(driver, "cuDeviceGetName");
    int (*get_attribute)(int *, int, int) = dlsym(driver, "cuDeviceGetAttribute");
    int count = 0;
    if (!get_count || !get_device || !get_name || !get_attribute || get_count(&count) != 0)
        return;
    for (int i = 0, device = 0; i < count && get_device(&device, i) == 0; i++) {
        char name[256] = "";
        int major = 0;
        int minor = 0;
        get_name(name, sizeof(name) - 1, device);
        get_attribute(&major, COMPUTE_CAPABILITY_MAJOR, device);
        get_attribute(&minor, COMPUTE_CAPABILITY_MINOR, device);
        fprintf(out, "gpu %d.%d %s\n", major, minor, name);
    }
}

int main(int count, char **words)
{
    FILE *out = fdopen(ANSWER_DESCRIPTOR, "w");
    // A helper that the driver starts must not keep the answer open after a crash.
    if (count != 2 || !out || fcntl(ANSWER_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0)
        return 2;
    setvbuf(out, NULL, _IOLBF, 0);
    fputs("started\n", out);
    void *driver = dlopen(words[1], RTLD_NOW);
    int (*init)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
    if (!init) {
        fprintf(out, "unloadable %s\n", dlerror());
        return 0;
    }
    int (*get_version)(int *) = dlsym(driver, "cuDriverGetVersion");
    int version = 0;
    if (get_version && get_version(&version) == 0)
        fprintf(out, "cuda %d.%d\n", version / 1000, version % 1000 / 10);
    int status = init(0);
    if (status == 0)
        print_gpus(out, driver);
    fprintf(out, "status %d\n", status);
    _exit(0); // a driver's own clean-up may hang
}
