#include "base/windows_path.h"
#include "os/file_pool.h"
#include "os/machine.h"
#include "os/windows/machine.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <windows.h>
#include <winioctl.h>

enum { DRIVE_COUNT = 26, DRIVE_LENGTH = sizeof("/C:") - 1 };

// WSL and Cygwin store the characters that Windows forbids in a name this far up. Doing the same
// reads their trees, and keeps a backslash or a colon in a name from leading anywhere else.
enum { FORBIDDEN_SHIFT = 0xf000 };
static const wchar_t FORBIDDEN[] = L"\\:*?\"<>|";

struct folder_storage {
    struct storage storage;
    struct arena *arena;
    const char *root; // as "/C:/x"; NULL for the whole machine
    struct file_pool *files;
    uint64_t unnumbered_files;
    UINT drive_types[DRIVE_COUNT]; // DRIVE_UNKNOWN until asked
};

// Whether the drive of "/C:/x" may be opened.
static enum presence drive_presence(struct folder_storage *folder, const char *path)
{
    if (text_starts_with(path, NETWORK_DRIVE))
        return UNREADABLE;
    if (!isalpha((unsigned char)path[1]) || path[2] != ':' || !strchr("/", path[3]))
        return ABSENT;
    UINT *type = &folder->drive_types[toupper(path[1]) - 'A'];
    if (*type == DRIVE_UNKNOWN)
        *type = GetDriveTypeW((wchar_t[]){path[1], ':', '\\', 0});
    return *type == DRIVE_REMOTE ? UNREADABLE : *type == DRIVE_NO_ROOT_DIR ? ABSENT : PRESENT;
}

static enum presence reach(struct folder_storage *folder, const char *path)
{
    if (!folder->root)
        return drive_presence(folder, path);
    return text_starts_with(path, NETWORK_DRIVE) ? UNREADABLE : PRESENT;
}

// Behind `\\?\` a path may be long, and no name in it means a device.
static wchar_t *native_path(struct arena *arena, const char *root, const char *path)
{
    const char *whole = root ? text_format(arena, "%s%s", root, path[1] ? path : "") : path;
    wchar_t *native = machine_widened(
        arena, text_format(arena, "\\\\?\\%s%s", whole + 1, whole[DRIVE_LENGTH] ? "" : "/"));
    for (wchar_t *next = native + strlen("\\\\?\\C:"); *next; next++)
        *next = *next == '/' ? '\\' : wcschr(FORBIDDEN, *next) ? *next + FORBIDDEN_SHIFT : *next;
    return native;
}

// It locks nobody out: others may write, rename and delete the file meanwhile.
static HANDLE open_path(struct folder_storage *folder, const char *path, DWORD rights, DWORD flags)
{
    if (reach(folder, path) != PRESENT) {
        SetLastError(ERROR_ACCESS_DENIED);
        return INVALID_HANDLE_VALUE;
    }
    struct arena scratch = {0};
    HANDLE handle = CreateFileW(native_path(&scratch, folder->root, path), rights,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, flags, NULL);
    DWORD error = GetLastError();
    arena_deinit(&scratch);
    SetLastError(error);
    return handle;
}

static bool means_absent(DWORD error)
{
    return error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND ||
           error == ERROR_INVALID_NAME || error == ERROR_FILENAME_EXCED_RANGE ||
           error == ERROR_NOT_READY; // a drive without a disc
}

static void identify(struct folder_storage *folder, HANDLE handle,
                     const BY_HANDLE_FILE_INFORMATION *status, struct node *node)
{
    node->device = status->dwVolumeSerialNumber;
    node->inode = (uint64_t)status->nFileIndexHigh << 32 | status->nFileIndexLow;
    // ReFS, as on a Dev Drive, tells files apart only by 128 bits.
    FILE_ID_INFO id;
    if (GetFileInformationByHandleEx(handle, FileIdInfo, &id, sizeof(id))) {
        uint64_t halves[2];
        memcpy(halves, &id.FileId, sizeof(halves));
        node->inode = halves[0] + halves[1] * UINT64_C(0x9e3779b97f4a7c15);
    }
    // Some virtual drives number nothing. Each path is described once, so any new number will do.
    if (!node->inode || node->inode == UINT64_MAX)
        node->inode = ++folder->unnumbered_files;
}

static void follow_reparse(struct folder_storage *folder, HANDLE handle, struct node *node)
{
    uint32_t data[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(uint32_t)];
    DWORD size = 0;
    if (DeviceIoControl(handle, FSCTL_GET_REPARSE_POINT, NULL, 0, data, sizeof(data), &size, NULL))
        machine_follow_reparse(folder->arena, data, size, folder->root, node);
}

static void describe(struct storage *storage, struct node *node)
{
    struct folder_storage *folder = (struct folder_storage *)storage;
    bool is_top = !node->path[1];
    node->kind = NODE_FOLDER;
    node->presence = is_top ? PRESENT : reach(folder, node->path);
    if (node->presence != PRESENT || (is_top && !folder->root))
        return;
    HANDLE handle =
        open_path(folder, node->path, FILE_READ_ATTRIBUTES,
                  FILE_FLAG_BACKUP_SEMANTICS | (is_top ? 0 : FILE_FLAG_OPEN_REPARSE_POINT));
    if (handle == INVALID_HANDLE_VALUE) {
        node->presence = means_absent(GetLastError()) ? ABSENT : UNREADABLE;
        return;
    }
    BY_HANDLE_FILE_INFORMATION status;
    if (GetFileInformationByHandle(handle, &status)) {
        node->kind = status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? NODE_FOLDER : NODE_FILE;
        node->executable = true;
        identify(folder, handle, &status, node);
        if (!is_top && status.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
            follow_reparse(folder, handle, node);
    } else {
        node->presence = UNREADABLE;
    }
    CloseHandle(handle);
}

static struct listing list_drives(struct arena *arena)
{
    text_list names = {0};
    DWORD drives = GetLogicalDrives();
    for (int drive = 0; drive < DRIVE_COUNT; drive++) {
        if (drives >> drive & 1)
            VEC_PUSH(arena, names, text_format(arena, "%c:", 'A' + drive));
    }
    return (struct listing){.names = names};
}

static const char *listed_name(struct folder_storage *folder, wchar_t *name)
{
    for (wchar_t *next = name; *next && folder->root; next++) {
        if (*next > FORBIDDEN_SHIFT && wcschr(FORBIDDEN, *next - FORBIDDEN_SHIFT))
            *next -= FORBIDDEN_SHIFT;
    }
    return machine_narrowed(folder->arena, name, wcslen(name));
}

static struct listing list(struct storage *storage, const char *path)
{
    struct folder_storage *folder = (struct folder_storage *)storage;
    if (!folder->root && !path[1])
        return list_drives(folder->arena);
    if (reach(folder, path) != PRESENT)
        return (struct listing){.was_refused = true};
    struct arena scratch = {0};
    wchar_t *pattern =
        native_path(&scratch, folder->root, text_format(&scratch, "%s/*", path[1] ? path : ""));
    pattern[wcslen(pattern) - 1] = '*';
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(pattern, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL,
                                     FIND_FIRST_EX_LARGE_FETCH);
    bool is_empty = GetLastError() == ERROR_FILE_NOT_FOUND; // a drive has no "." to find
    arena_deinit(&scratch);
    if (search == INVALID_HANDLE_VALUE)
        return (struct listing){.was_refused = !is_empty};
    text_list names = {0};
    do {
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
            VEC_PUSH(folder->arena, names, listed_name(folder, entry.cFileName));
    } while (FindNextFileW(search, &entry));
    bool is_whole = GetLastError() == ERROR_NO_MORE_FILES;
    FindClose(search);
    if (!is_whole)
        read_errors_add(storage->read_errors, path, "could not be listed to its end");
    return (struct listing){names, .was_refused = !is_whole};
}

static HANDLE as_handle(file_handle file)
{
    return (HANDLE)file; // NOLINT(performance-no-int-to-ptr)
}

static file_handle open_handle(void *owner, const char *path, uint64_t *size)
{
    HANDLE handle = open_path(owner, path, GENERIC_READ, 0);
    if (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_NOT_FOUND)
        read_errors_add(((struct storage *)owner)->read_errors, path,
                        "vanished while it was being read");
    if (handle == INVALID_HANDLE_VALUE)
        return NO_FILE;
    LARGE_INTEGER bytes;
    if (!GetFileSizeEx(handle, &bytes)) {
        CloseHandle(handle);
        return NO_FILE;
    }
    *size = bytes.QuadPart;
    return (file_handle)handle;
}

static size_t read_handle(file_handle file, uint64_t offset, void *buffer, size_t size)
{
    enum { MOST_AT_ONCE = 16 << 20 };
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = offset >> 32};
    DWORD count = 0;
    // Windows gives two negative offsets a meaning of their own.
    bool is_read =
        offset <= INT64_MAX && ReadFile(as_handle(file), buffer,
                                        size < MOST_AT_ONCE ? size : MOST_AT_ONCE, &count, &place);
    return is_read ? count : 0;
}

static void close_handle(file_handle file)
{
    CloseHandle(as_handle(file));
}

static struct source *open_file(struct storage *storage, const char *path)
{
    return file_pool_open(((struct folder_storage *)storage)->files, path);
}

static bool may_use(struct storage *storage, const char *path)
{
    HANDLE handle = open_path((struct folder_storage *)storage, path,
                              FILE_READ_DATA | FILE_WRITE_DATA, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() != ERROR_ACCESS_DENIED;
    CloseHandle(handle);
    return true;
}

// Returns 0, or the errno that says why it cannot be one.
static int take_root(struct folder_storage *folder, const char *root)
{
    const char *start = machine_working_folder(folder->arena);
    folder->root = windows_path_resolve(folder->arena, start ? start : "/", root);
    enum presence drive = *root ? drive_presence(folder, folder->root) : ABSENT;
    if (drive != PRESENT)
        return drive == ABSENT ? ENOENT : ENOTSUP;
    struct node top = {.path = "/"};
    describe(&folder->storage, &top);
    if (top.presence != PRESENT)
        return top.presence == ABSENT ? ENOENT : EACCES;
    return top.kind == NODE_FOLDER ? 0 : ENOTDIR;
}

struct storage *machine_open_storage(struct arena *arena, const char *root)
{
    SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS); // no dialog asks for a disc
    struct folder_storage *folder = ARENA_NEW(arena, struct folder_storage);
    folder->storage = (struct storage){describe, list, open_file, may_use, read_errors_new(arena)};
    folder->arena = arena;
    folder->files =
        file_pool_new(folder->storage.read_errors,
                      (struct file_calls){open_handle, read_handle, close_handle}, folder);
    errno = root ? take_root(folder, root) : 0;
    return errno ? NULL : &folder->storage;
}

void machine_close_storage(struct storage *storage)
{
    file_pool_close(((struct folder_storage *)storage)->files);
}
