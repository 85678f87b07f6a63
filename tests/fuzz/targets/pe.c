// A program or DLL of Windows.
#include "binaries.h"

void fuzz_pe(struct arena *arena, struct cursor input)
{
    struct binary *binary = exercise_binary(arena, SYSTEM_WINDOWS, "cudart64_12.dll", input);
    if (!binary || binary_header(binary)->problem)
        return;
    // The file stands in for each DLL that it needs, so that both sides are hostile.
    for (size_t need = 0; need < binary_header(binary)->needed.count; need++) {
        binary_imports_from_dll(binary, need, "LoadLibraryExW");
        binary_shortfall(binary, need, binary);
    }
}
