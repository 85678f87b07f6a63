# Builds the program that --probe starts, and adds it to `sources` as an array of bytes.
set(probe_source "${PROJECT_SOURCE_DIR}/src/probe/ask_driver.c")
set(probe "${CMAKE_BINARY_DIR}/ask_driver")
if(CUDAWHY_TARGET)
  add_custom_command(
    OUTPUT "${probe}"
    COMMAND "${zig}" cc -target ${zig_probe_target} -O2 -s "${probe_source}" -ldl -o "${probe}"
    DEPENDS "${probe_source}")
else()
  add_executable(ask_driver "${probe_source}")
  target_compile_options(ask_driver PRIVATE $<$<BOOL:${CUDAWHY_CHECKED}>:-Werror>)
  target_link_libraries(ask_driver PRIVATE ${CMAKE_DL_LIBS} -s)
endif()
add_custom_command(
  OUTPUT "${generated}/probe_program.h"
  COMMAND "${CMAKE_COMMAND}" "-DFROM=${probe}" "-DTO=${generated}/probe_program.h"
          -DNAME=PROBE_PROGRAM -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS "$<IF:$<BOOL:${CUDAWHY_TARGET}>,${probe},ask_driver>" cmake/embed.cmake)
list(APPEND sources "${generated}/probe_program.h")
