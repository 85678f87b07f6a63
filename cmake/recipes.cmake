# Writes recipes.h, which names each `const struct framework` that a file in src/frameworks defines.
file(GLOB recipe_files CONFIGURE_DEPENDS src/frameworks/*.c)
foreach(file IN LISTS recipe_files)
  file(STRINGS "${file}" definition REGEX "^const struct framework [A-Z0-9_]+ =")
  if(definition MATCHES "framework ([A-Z0-9_]+)")
    string(APPEND declarations "extern const struct framework ${CMAKE_MATCH_1};\n")
    string(APPEND addresses " &${CMAKE_MATCH_1},")
  endif()
endforeach()
file(GENERATE OUTPUT "${generated}/recipes.h"
     CONTENT "${declarations}#define ALL_FRAMEWORKS${addresses}\n")
