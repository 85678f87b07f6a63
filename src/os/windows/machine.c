#include "os/windows/machine.h"

#include "base/windows_path.h"
#include "os/machine.h"
#include "portable/windows/wide.h"

#include <stdlib.h>
#include <string.h>
#include <windows.h>

char *machine_narrowed(struct arena *arena, const wchar_t *text, size_t count)
{
    return wide_to_utf8(arena_alloc(arena, WIDE_UNIT_BYTES * count + 1), text, count);
}

wchar_t *machine_widened(struct arena *arena, const char *text)
{
    wchar_t *wide = arena_alloc(arena, (strlen(text) + 1) * sizeof(*wide));
    wide_from_utf8(wide, text, strlen(text));
    return wide;
}

enum system machine_system(void)
{
    return SYSTEM_WINDOWS;
}

const char *machine_working_folder(struct arena *arena)
{
    DWORD room = GetCurrentDirectoryW(0, NULL);
    wchar_t *folder = arena_alloc(arena, room * sizeof(*folder));
    DWORD length = GetCurrentDirectoryW(room, folder);
    return length && length < room
               ? windows_path_resolve(arena, "/", machine_narrowed(arena, folder, length))
               : NULL;
}

text_list machine_environment(struct arena *arena)
{
    text_list variables = {0};
    wchar_t *block = allocated_or_exit(GetEnvironmentStringsW());
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1) {
        if (*entry != '=') // cmd's notes to itself, such as each drive's working folder
            VEC_PUSH(arena, variables, machine_narrowed(arena, entry, wcslen(entry)));
    }
    FreeEnvironmentStringsW(block);
    return variables;
}

void machine_set_variable(struct arena *arena, const char *name, const char *value)
{
    SetEnvironmentVariableW(machine_widened(arena, name), machine_widened(arena, value));
}

const char *machine_home_folder(struct arena *arena)
{
    const wchar_t *home = _wgetenv(L"USERPROFILE");
    return home && *home
               ? windows_path_resolve(arena, "/", machine_narrowed(arena, home, wcslen(home)))
               : NULL;
}

const char *machine_user_name(struct arena *arena)
{
    const wchar_t *name = _wgetenv(L"USERNAME");
    return name ? machine_narrowed(arena, name, wcslen(name)) : NULL;
}

const char *machine_name(struct arena *arena)
{
    wchar_t name[256];
    DWORD length = COUNT_OF(name);
    return GetComputerNameExW(ComputerNameDnsHostname, name, &length)
               ? machine_narrowed(arena, name, length)
               : NULL;
}

// Windows' C library keeps the first three numbers for the streams, even for missing ones.
void machine_hold_streams(void)
{
}
