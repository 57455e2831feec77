ombre_phase(spirv ombre_layout SPIRV-Headers::SPIRV-Headers)

get_target_property(headers SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
set(later ${CMAKE_CURRENT_SOURCE_DIR}/later_terms.txt)
add_custom_command(OUTPUT grammar.inc COMMAND spirv-grammar ${headers}/spirv/unified1 ${later} grammar.inc
                   DEPENDS spirv-grammar ${later})
target_sources(ombre_spirv PRIVATE grammar.inc)
target_include_directories(ombre_spirv PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
