# The cross targets. Each line is: its name, CMake's system, zig's target, whether PCRE2 may compile
# patterns to machine code (macOS restricts that, and no build for it has been run), and zig's
# target for the program that asks the driver, which a static executable cannot load.
set(CUDAWHY_TARGETS
    "linux-x86_64   Linux    x86_64-linux-musl   ON   x86_64-linux-gnu.2.12"
    "linux-aarch64  Linux    aarch64-linux-musl  ON   aarch64-linux-gnu.2.17"
    "windows        Windows  x86_64-windows-gnu  ON   none"
    "macos-x86_64   Darwin   x86_64-macos.10.13  OFF  none"
    "macos-arm64    Darwin   aarch64-macos.11.0  OFF  none")
