# ombre_phase(NAME [LIBRARY...] [PRECOMPILE HEADER...]) makes the library ombre_NAME from the sources in this folder.
# Without headers of its own to precompile, it shares those of `base`.
function(ombre_phase name)
  cmake_parse_arguments(arg "" "" PRECOMPILE ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(ombre_${name} STATIC ${sources})
  target_include_directories(ombre_${name} PUBLIC ${PROJECT_SOURCE_DIR}/source ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(ombre_${name} PUBLIC ${arg_UNPARSED_ARGUMENTS})
  if(name STREQUAL "base" OR arg_PRECOMPILE)
    target_precompile_headers(ombre_${name} PRIVATE <algorithm> <array> <functional> <map> <memory> <optional> <span>
                              <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>
                              ${arg_PRECOMPILE})
  else()
    target_precompile_headers(ombre_${name} REUSE_FROM ombre_base)
  endif()
endfunction()

ombre_add_folders(base)
