# Tests spend their time in the product, so optimising them would only slow the build.
add_compile_options(-O0)

add_library(test_main STATIC support/doctest.cpp support/main.cpp support/workspace.cpp)
set_target_properties(test_main PROPERTIES UNITY_BUILD OFF)
target_link_libraries(test_main PUBLIC doctest::doctest ombre_base)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS OMBRE_ROOT="${PROJECT_SOURCE_DIR}"
                                            OMBRE_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_precompile_headers(test_main PRIVATE ${OMBRE_COMMON_HEADERS} <doctest/doctest.h>)
set_source_files_properties(support/doctest.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_library(test_device STATIC support/device.cpp)
target_link_libraries(test_device PUBLIC test_main ombre_driver ombre_vulkan)
target_precompile_headers(test_device REUSE_FROM test_main)

# ombre_test_program(NAME SOURCE... LINK LIBRARY...) makes a program that uses doctest.
function(ombre_test_program name)
  cmake_parse_arguments(arg "" "" LINK ${ARGN})
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE test_main ${arg_LINK})
  target_precompile_headers(${name} REUSE_FROM test_main)
endfunction()

# ombre_tests(NAME [LIBRARY...]) makes the program test_NAME from the sources in tests/NAME.
function(ombre_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.cpp)
  ombre_test_program(test_${name} ${sources} LINK ${ARGN})
  if(OMBRE_SANITIZE)
    set(options --test-suite-exclude=long)
  endif()
  add_test(NAME ${name} COMMAND test_${name} ${options})
endfunction()

# A folder named after a phase tests that phase. One that needs more says so in its own CMakeLists.txt.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders support)
foreach(folder IN LISTS folders)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  elseif(TARGET ombre_${folder})
    ombre_tests(${folder} ombre_${folder})
  endif()
endforeach()
