# The target `libarchive`. The shared one brings libxml2 and ICU, with which the check of
# a small program takes 4.3 ms instead of 2.7. Not every distribution has the static one.
pkg_check_modules(ARCHIVE REQUIRED libarchive)
add_library(libarchive INTERFACE)
target_include_directories(libarchive SYSTEM INTERFACE ${ARCHIVE_INCLUDE_DIRS})

list(TRANSFORM ARCHIVE_STATIC_LIBRARIES REPLACE "^archive$" libarchive.a OUTPUT_VARIABLE names)
list(REMOVE_ITEM names xml2)
foreach(name IN LISTS names)
  find_library(ARCHIVE_PART_${name} ${name} HINTS ${ARCHIVE_LIBDIR})
  list(APPEND parts ${ARCHIVE_PART_${name}})
endforeach()
if(parts MATCHES NOTFOUND)
  set(parts ${ARCHIVE_LINK_LIBRARIES})
endif()
target_link_libraries(libarchive INTERFACE -Wl,--as-needed ${parts})
