#include "base/regex.h"
#include "os/machine.h"
#include "os/windows/machine.h"

#include <windows.h>

#include <setupapi.h>

static const char DISPLAY_CLASS[] = "{4d36e968-e325-11ce-bfc1-08002be10318}";

struct devices {
    __typeof__(SetupDiGetClassDevsW) *open;
    __typeof__(SetupDiEnumDeviceInfo) *next;
    __typeof__(SetupDiGetDeviceRegistryPropertyW) *property;
    __typeof__(SetupDiDestroyDeviceInfoList) *close;
    HDEVINFO set;
    SP_DEVINFO_DATA current;
};

// A line for each string of the property; "" if the device has none.
static const char *property(struct arena *arena, struct devices *devices, DWORD which)
{
    wchar_t value[2048];
    DWORD bytes = 0;
    if (!devices->property(devices->set, &devices->current, which, NULL, (BYTE *)value,
                           sizeof(value), &bytes))
        return "";
    size_t count = bytes / sizeof(*value);
    for (size_t i = 0; i < count; i++)
        value[i] = value[i] ? value[i] : '\n';
    return text_trim(arena, machine_narrowed(arena, value, count));
}

static void add_if_gpu(struct arena *arena, struct devices *devices, device_list *gpus)
{
    const char *ids = text_format(arena, "%s\n%s", property(arena, devices, SPDRP_HARDWAREID),
                                  property(arena, devices, SPDRP_COMPATIBLEIDS));
    const char *id = regex_first(arena, "(?i)^PCI\\\\VEN_10DE&DEV_([0-9A-F]{4})", ids);
    if (!id)
        return;
    bool has_class = strcasecmp(property(arena, devices, SPDRP_CLASSGUID), DISPLAY_CLASS) == 0;
    if (!has_class && !regex_first(arena, "(?i)[\\\\&](CC_03)", ids))
        return;
    // Without NVIDIA's driver it is a "3D Video Controller" or "Microsoft Basic Display Adapter".
    bool is_named =
        has_class && strcasecmp(property(arena, devices, SPDRP_SERVICE), "BasicDisplay") != 0;
    const char *name = is_named ? property(arena, devices, SPDRP_DEVICEDESC) : "";
    VEC_PUSH(arena, *gpus, (struct device){text_squeeze(arena, id), *name ? name : NULL});
}

#define FUNCTION_IN(library, name) ((__typeof__(name) *)(void *)GetProcAddress(library, #name))

bool machine_list_gpus(struct arena *arena, device_list *gpus)
{
    // Not imported, since Windows might take it, or what it needs, from the folder of cudawhy.exe.
    HMODULE library = LoadLibraryExW(L"setupapi.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    if (!library)
        return false;
    struct devices devices = {FUNCTION_IN(library, SetupDiGetClassDevsW),
                              FUNCTION_IN(library, SetupDiEnumDeviceInfo),
                              FUNCTION_IN(library, SetupDiGetDeviceRegistryPropertyW),
                              FUNCTION_IN(library, SetupDiDestroyDeviceInfoList),
                              .current.cbSize = sizeof(devices.current)};
    if (!devices.open || !devices.next || !devices.property || !devices.close)
        return false;
    devices.set = devices.open(NULL, L"PCI", NULL, DIGCF_ALLCLASSES | DIGCF_PRESENT);
    if (devices.set == INVALID_HANDLE_VALUE)
        return false;
    for (DWORD index = 0; devices.next(devices.set, index, &devices.current); index++)
        add_if_gpu(arena, &devices, gpus);
    devices.close(devices.set);
    return true;
}
