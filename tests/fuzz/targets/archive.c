// An image or, if the call's target is one, a wheel on a staged machine. The call's file is an
// archive, or the members to make one of.
#include "archive/archive.h"
#include "answers.h"
#include "examine/target.h"
#include "packing.h"
#include "process/container.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void read_image(struct arena *arena, struct call *call, struct archive_files *files)
{
    struct cursor bytes = pack(arena, call->file, PACK_AS_TAR);
    int file = memfd_create("image", MFD_CLOEXEC);
    if (file < 0 || write(file, bytes.data, bytes.size) < 0)
        abort();
    struct image_choice choice = {text_format(arena, "/proc/self/fd/%d", file), call->options.tag,
                                  call->options.platform};
    struct world world;
    text_list command = {0};
    const char *error = image_open(arena, choice, &silent_progress, files, &world, &command);
    close(file);
    if (error)
        return;
    call_assume(call, &world);
    if (!call->question.target && !call->question.imports.count && command.count)
        call->question.target = container_target(&world, command);
    answer(&world, call);
}

static void read_wheel(struct arena *arena, struct call *call, struct archive_files *files)
{
    const char *path = call->question.target;
    struct world world;
    call->file = pack(arena, call->file, PACK_AS_ZIP);
    if (call_open_scene(arena, call, path, &world) &&
        !wheel_open(&world, world_path(&world, path), call->options.python, &silent_progress,
                    files))
        answer(&world, call);
}

void fuzz_archive(struct arena *arena, struct cursor input)
{
    // A few bytes may stand for gigabytes, which are unpacked to the disk.
    enum { MAX_TEMPORARY_BYTES = 32 << 20 };
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_TEMPORARY_BYTES, MAX_TEMPORARY_BYTES});
    struct call call;
    if (!call_parse(arena, input, &call))
        return;
    struct archive_files files = {0};
    if (call.options.image)
        read_image(arena, &call, &files);
    else if (text_ends_with(call.question.target, ".whl") && call.options.command != COMMAND_LIST)
        read_wheel(arena, &call, &files);
    archive_files_close(&files);
}
