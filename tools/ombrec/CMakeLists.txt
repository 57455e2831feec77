# The tests read their flags with this too.
add_library(ombrec_command STATIC command.cpp embed.cpp flags.cpp)
target_link_libraries(ombrec_command PUBLIC ombre_ir ombre_syntax)
target_include_directories(ombrec_command INTERFACE ..)

ombre_tool(ombrec ombrec_command ombre_driver ombre_text)
set_target_properties(ombrec PROPERTIES SOURCES main.cpp)

# Loading shared libraries would take longer than compiling a small shader. Sanitizers need them, though.
if(NOT OMBRE_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(ombrec PRIVATE -static)
endif()
