#include "cli/console_windows.h"
#include "cli/draft.h"
#include "cli/platform.h"
#include "os/windows/machine.h"

#include <corecrt_startup.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

static bool is_console[3];

char **platform_start(struct arena *arena, int *count, char **words)
{
    // For what Windows' own libraries load later: cudawhy is run among stray DLLs.
    SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        is_console[stream] = console_is_behind(stream);
        _setmode(stream, O_BINARY);
    }
    console_start_output(is_console[STDOUT_FILENO], is_console[STDERR_FILENO]);
    setvbuf(stderr, NULL, _IONBF, 0);

    if (_configure_wide_argv(_crt_argv_unexpanded_arguments) != 0)
        allocated_or_exit(NULL);
    *count = __argc;
    words = arena_alloc(arena, (*count + 1) * sizeof(*words));
    for (int i = 0; i < *count; i++)
        words[i] = machine_narrowed(arena, __wargv[i], wcslen(__wargv[i]));
    return words;
}

// Text is always UTF-8, which a locale's code page would make the C library misread.
void platform_use_locale(bool for_document)
{
    (void)for_document;
}

bool platform_is_terminal(FILE *stream)
{
    size_t number = fileno(stream);
    return number < COUNT_OF(is_console) && is_console[number];
}

// PowerShell reads a pipe in the console's old code page, which would garble the report's signs.
struct terminal platform_terminal(FILE *out)
{
    return (struct terminal){.out = out, .unicode = platform_is_terminal(out)};
}

FILE *platform_log_input(void)
{
    if (!platform_is_terminal(stdin))
        return stdin;
    fputs("cudawhy: paste the log, and end it with Ctrl-Z and Enter\n", stderr);
    return console_start_input();
}

int platform_open_report(const char *name)
{
    (void)name;
    errno = ENOTSUP;
    return -1;
}

const char *platform_replaceable(struct arena *arena, const char *name)
{
    (void)arena;
    return text_equal_any_case(name, "nul") || text_equal_any_case(name, "con") ? NULL : name;
}

static bool read_identity(const char *name, BY_HANDLE_FILE_INFORMATION *identity)
{
    struct arena scratch = {0};
    HANDLE file = CreateFileW(machine_widened(&scratch, name), 0,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    arena_deinit(&scratch);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool is_known =
        GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, identity);
    CloseHandle(file);
    return is_known;
}

bool platform_same_file(const char *name, const char *other)
{
    BY_HANDLE_FILE_INFORMATION files[2];
    return read_identity(name, files) && read_identity(other, files + 1) &&
           files[0].dwVolumeSerialNumber == files[1].dwVolumeSerialNumber &&
           files[0].nFileIndexHigh == files[1].nFileIndexHigh &&
           files[0].nFileIndexLow == files[1].nFileIndexLow;
}

// With D, Windows deletes the file when it is closed.
FILE *platform_open_draft(const char *temporary, const char *path)
{
    (void)path;
    struct arena scratch = {0};
    FILE *draft =
        _wfopen(machine_widened(&scratch, text_format(&scratch, "%s0", temporary)), L"w+bD");
    arena_deinit(&scratch);
    return draft;
}

// ReplaceFileW() keeps the old file's access list, and fails where there is no old file.
bool platform_settle(FILE *draft, const char *temporary, const char *path)
{
    struct arena scratch = {0};
    const wchar_t *from = machine_widened(&scratch, temporary);
    const wchar_t *to = machine_widened(&scratch, path);
    FILE *copy = _wfopen(from, L"wb");
    bool is_whole = copy && draft_copy(draft, copy) && _commit(fileno(copy)) == 0;
    int error = errno;
    is_whole &= copy && fclose(copy) == 0;
    bool is_moved = is_whole && (ReplaceFileW(to, from, NULL, 0, NULL, NULL) ||
                                 MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING));
    if (!is_moved)
        DeleteFileW(from);
    arena_deinit(&scratch);
    errno = is_whole ? EACCES : error;
    return is_moved;
}
