ombre_tests(manual Ombre::runtime)
add_dependencies(test_manual ombre ombrec)

# The C++ blocks of the manual, one after another.
set(page ${PROJECT_SOURCE_DIR}/docs/cpp.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCHALL "```cpp\n[^`]*```" blocks "${text}")
string(REGEX REPLACE "```(cpp|;)?" "" blocks "${blocks}")
file(CONFIGURE OUTPUT cpp_blocks.inc CONTENT "@blocks@" @ONLY)
target_include_directories(test_manual PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
