# Turns each data/NAME.tsv into `struct NAME_row` and the array `NAME_rows`, ended by an empty row.
# Run as: cmake -DDATA=folder -DOUT=folder -P tables.cmake
file(GLOB tables "${DATA}/*.tsv")
set(header "// Generated from data/ by cmake/tables.cmake.\n#pragma once\n")
set(source "// Generated from data/ by cmake/tables.cmake.\n#include \"tables.h\"\n")
foreach(table IN LISTS tables)
  get_filename_component(name "${table}" NAME_WE)
  file(READ "${table}" text)
  string(REGEX MATCH "^([^\n]*)\n(.*)\n$" whole "${text}")
  string(REPLACE "\t" ", *" columns "${CMAKE_MATCH_1}")
  string(REPLACE "\t" "\", \"" rows "${CMAKE_MATCH_2}")
  string(REPLACE "\n" "\"},\n{\"" rows "${rows}")
  string(APPEND header "struct ${name}_row { const char *${columns}; };\n"
                       "extern const struct ${name}_row ${name}_rows[];\n")
  string(APPEND source "const struct ${name}_row ${name}_rows[] = {\n{\"${rows}\"},\n{0}};\n")
endforeach()
file(WRITE "${OUT}/tables.h" "${header}")
file(WRITE "${OUT}/tables.c" "${source}")
