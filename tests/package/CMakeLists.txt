# Other projects cannot link libraries that need the sanitizers.
if(OMBRE_SANITIZE)
  return()
endif()

ombre_tests(package)
add_dependencies(test_package ombre ombrec ombre-runtime)
target_compile_definitions(test_package PRIVATE CMAKE_COMMAND="${CMAKE_COMMAND}" CMAKE_GENERATOR="${CMAKE_GENERATOR}")
