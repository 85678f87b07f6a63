// The entry point of libFuzzer, compiled once for each FUZZ_TARGET.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    run_target(FUZZ_TARGET, bytes, size);
    return 0;
}
