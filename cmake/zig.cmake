# The toolchain file for CUDAWHY_TARGET, a name in targets.cmake. CUDAWHY_CROSS is the folder that
# scripts/fetch-cross has filled.
include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CUDAWHY_TARGET CUDAWHY_CROSS)

list(FILTER CUDAWHY_TARGETS INCLUDE REGEX "^${CUDAWHY_TARGET} ")
if(NOT CUDAWHY_TARGETS)
  message(FATAL_ERROR "cmake/targets.cmake has no target `${CUDAWHY_TARGET}`")
endif()
separate_arguments(row UNIX_COMMAND "${CUDAWHY_TARGETS}")
list(GET row 1 CMAKE_SYSTEM_NAME)
list(GET row 2 zig_target)
list(GET row 3 CUDAWHY_JIT)
list(GET row 4 zig_probe_target)

set(zig "${CUDAWHY_CROSS}/ziglang/zig")
set(CMAKE_C_COMPILER "${zig}" cc -target ${zig_target})
set(CMAKE_C_ARCHIVE_CREATE "\"${zig}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND "\"${zig}\" ar qs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
# zig builds its C library anew for each set of these, so CMake's own trials get the same ones.
set(CMAKE_C_FLAGS_INIT "-O2 -s -ffunction-sections -fdata-sections")
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG" CACHE STRING "")
# CMake would add a list of Windows' libraries.
set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "")
# From 3.27 CMake would ask the linker for a list of its inputs, which zig's refuses.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
