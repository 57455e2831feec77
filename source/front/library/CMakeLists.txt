ombre_phase(library ombre_syntax)

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/core/*.slang)
file(GLOB_RECURSE macros CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/core/*.slangh)
add_custom_command(OUTPUT library/index.inc COMMAND embed library/index.inc ${shaders} DEPENDS embed ${shaders} ${macros}
                   COMMENT "Indexing the built-in library" VERBATIM)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/library)
target_sources(ombre_library PRIVATE library/index.inc)
target_include_directories(ombre_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
