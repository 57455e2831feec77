ombre_phase(spirv ombre_layout SPIRV-Headers::SPIRV-Headers)

get_target_property(headers SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
add_custom_command(OUTPUT grammar.inc COMMAND spirv-grammar ${headers}/spirv/unified1 grammar.inc DEPENDS spirv-grammar)
target_sources(ombre_spirv PRIVATE grammar.inc)
target_include_directories(ombre_spirv PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
