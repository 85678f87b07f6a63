// A program or library of macOS, thin or universal.
#include "binaries.h"

void fuzz_macho(struct arena *arena, struct cursor input)
{
    exercise_binary(arena, SYSTEM_MACOS, "libcudart.9.1.dylib", input);
}
