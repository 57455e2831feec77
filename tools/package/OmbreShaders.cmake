# ombre_add_shader(NAME SOURCE FILE [ENTRY NAME...] [STAGE STAGE...] [OUTPUT FILE] [REFLECTION FILE]
#                  [INCLUDE_DIRECTORIES DIR...] [DEFINITIONS NAME[=VALUE]...] [OPTIONS FLAG...])
#
# Adds the target NAME, which compiles the source to OUTPUT, by default NAME.spv in the current binary directory. It
# does so again when the source, or anything that it imports or includes, has changed. An entry point without
# [shader("...")] takes the STAGE in the same place as its ENTRY. A STAGE alone is that of `main`.
function(ombre_add_shader name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;OUTPUT;REFLECTION"
                        "ENTRY;STAGE;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(NOT arg_SOURCE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Use: ombre_add_shader(${name} SOURCE FILE [ENTRY NAME...] [OUTPUT FILE] ...)")
  endif()
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT ${name}.spv)
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE)

  set(flags ${arg_OPTIONS})
  foreach(entry stage IN ZIP_LISTS arg_ENTRY arg_STAGE)
    if(DEFINED entry)
      list(APPEND flags -entry ${entry})
    endif()
    if(DEFINED stage)
      list(APPEND flags -stage ${stage})
    endif()
  endforeach()
  foreach(definition IN LISTS arg_DEFINITIONS)
    list(APPEND flags -D${definition})
  endforeach()
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH directory)
    list(APPEND flags -I${directory})
  endforeach()
  foreach(output IN ITEMS arg_OUTPUT arg_REFLECTION)
    if(${output})
      cmake_path(ABSOLUTE_PATH ${output} BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
      cmake_path(GET ${output} PARENT_PATH folder)
      file(MAKE_DIRECTORY ${folder})
    endif()
  endforeach()
  if(arg_REFLECTION)
    list(APPEND flags -reflection-json ${arg_REFLECTION})
  endif()

  add_custom_command(
    OUTPUT ${arg_OUTPUT} ${arg_REFLECTION}
    COMMAND Ombre::ombrec ${arg_SOURCE} -target spirv ${flags} -o ${arg_OUTPUT} -depfile ${arg_OUTPUT}.d
    DEPENDS Ombre::ombrec ${arg_SOURCE}
    DEPFILE ${arg_OUTPUT}.d
    COMMENT "Compiling shader ${name}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${arg_OUTPUT})
endfunction()
