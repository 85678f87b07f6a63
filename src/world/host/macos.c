// macOS: its release, the CUDA driver and the display driver, all from property lists. No file
// names the GPU.
#include "base/path.h"
#include "base/regex.h"
#include "world/host/read.h"

static const char RELEASE[] = "/System/Library/CoreServices/SystemVersion.plist";
static const char FRAMEWORK[] = "/Library/Frameworks/CUDA.framework";
static const char FIRST_WITHOUT_CUDA[] = "10.14";

// NVIDIA's web driver, and then Apple's own.
static const char *const DISPLAY_DRIVERS[] = {
    "Library/Extensions/[NG]*Web.kext", "System/Library/Extensions/[NG]*Web.kext",
    "System/Library/Extensions/GeForce.kext", "System/Library/Extensions/NVDA*.kext"};

// Of a list in XML; one in binary form gives nothing.
static const char *value_in(struct arena *arena, const char *list, const char *key)
{
    return regex_first(
        arena, text_format(arena, "<key>%s</key>\\s*<string>\\s*([^<]*[^<\\s])", key), list);
}

static void read_framework(struct tree *tree, struct host *host)
{
    struct arena *arena = tree->arena;
    if (!tree_is_folder(tree, FRAMEWORK))
        return;
    host->mac.framework = FRAMEWORK;
    const char *list =
        tree_read_text(tree, arena, path_join(arena, FRAMEWORK, "Versions/A/Resources/Info.plist"));
    host->module = version_parse(value_in(arena, list, "CFBundleVersion"));
    text_list files = text_list_sorted(
        arena, tree_list(tree, path_join(arena, FRAMEWORK, "Versions/A/Libraries")));
    host->mac.back_ends =
        regex_all(arena, "^libcuda_(\\d+\\.[\\d.]+)", text_join(arena, files, "\n"));
    text_list listed =
        regex_all(arena, "<key>(\\d+\\.[\\d.]+)",
                  regex_first(arena, "(?s)<key>NVDAResmanVersions</key>(.*?)</dict>", list));
    VEC_EACH (version, listed)
        text_list_add_once(arena, &host->mac.back_ends, *version);
}

// An extension's own version is another number; the driver's is in its description.
static const char *display_version(struct arena *arena, const char *list)
{
    static const char *const keys[] = {"CFBundleGetInfoString", "CFBundleShortVersionString",
                                       "CFBundleVersion"};
    const char *version = NULL;
    for (size_t i = 0; !version && i < COUNT_OF(keys); i++)
        version = regex_first(arena, "(?<![\\d.])(\\d{3}(?:\\.\\d+){1,5})",
                              value_in(arena, list, keys[i]));
    return version;
}

static void read_display_driver(struct tree *tree, struct mac *mac)
{
    struct arena *arena = tree->arena;
    for (size_t i = 0; !mac->display && i < COUNT_OF(DISPLAY_DRIVERS); i++) {
        text_list lists =
            tree_glob(tree, "/", path_join(arena, DISPLAY_DRIVERS[i], "Contents/Info.plist"));
        bool is_web = text_contains(DISPLAY_DRIVERS[i], "Web");
        bool is_refused = false;
        VEC_EACH (path, lists) {
            const char *list = tree_read_text(tree, arena, *path);
            const char *build = is_web ? value_in(arena, list, "NVDARequiredOS") : NULL;
            if (build && mac->build && !text_starts_with(mac->build, build)) {
                mac->web_driver_is_for = build;
                is_refused = true;
            }
            mac->display = mac->display ? mac->display : display_version(arena, list);
        }
        mac->display = is_refused ? NULL : mac->display;
        mac->display_is_nvidias = is_web;
        if (is_web && lists.count && !is_refused)
            return;
    }
}

void host_read_macos(struct tree *tree, struct host *host)
{
    const char *release = tree_read_text(tree, tree->arena, RELEASE);
    *host = (struct host){.kind = HOST_MACOS, .shows_kernel = release != NULL};
    host->mac.release = version_parse(value_in(tree->arena, release, "ProductVersion"));
    host->mac.build = value_in(tree->arena, release, "ProductBuildVersion");
    host->mac.has_no_cuda = version_at_least(host->mac.release, version_parse(FIRST_WITHOUT_CUDA));
    read_framework(tree, host);
    read_display_driver(tree, &host->mac);
}
