# ombre_tool(NAME [LIBRARY...]) makes the program NAME from the sources in this folder.
function(ombre_tool name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_compile_definitions(${name} PRIVATE OMBRE_VERSION="${PROJECT_VERSION}")
  ombre_seldom_hot(${name})
endfunction()

ombre_add_folders()
