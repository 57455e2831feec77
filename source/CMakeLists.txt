# ombre_phase(NAME [LIBRARY...]) makes the library ombre_NAME from the sources in this folder.
function(ombre_phase name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(ombre_${name} STATIC ${sources})
  target_include_directories(ombre_${name} PUBLIC ${PROJECT_SOURCE_DIR}/source ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(ombre_${name} PUBLIC ${ARGN})
  if(name STREQUAL "base")
    target_precompile_headers(ombre_base PRIVATE ${OMBRE_COMMON_HEADERS})
  else()
    target_precompile_headers(ombre_${name} REUSE_FROM ombre_base)
  endif()
endfunction()

ombre_add_folders(base)
