cmake_minimum_required(VERSION 3.25)
project(Ombre VERSION 0.2.0 DESCRIPTION "A differentiable shader compiler" LANGUAGES C CXX)

option(OMBRE_COMPILER_ONLY "Build ombrec alone, without text targets or -spirv-opt, from header-only libraries" OFF)
if(OMBRE_COMPILER_ONLY)
  set(OMBRE_BUILD_TESTS OFF)
  set(OMBRE_BUILD_EXAMPLES OFF)
  add_compile_definitions(OMBRE_COMPILER_ONLY)
endif()
option(OMBRE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(OMBRE_BUILD_EXAMPLES "Build the C++ example" ${PROJECT_IS_TOP_LEVEL})
option(OMBRE_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(OMBRE_SANITIZE "Build with clang's sanitizers" OFF)
option(OMBRE_FUZZ "With OMBRE_SANITIZE, trace coverage and link the libFuzzer targets" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The same -fPIC for programs and libraries lets them share a precompiled header.
add_compile_options(-fPIC -Wall -Wextra -Wno-missing-field-initializers)
# g++ 12 sees uninitialised values in every optimised std::optional.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
if(OMBRE_SANITIZE)
  # The tests are short, so optimising would take longer than it saves. So would the checks of every pointer, most of
  # whose findings ASan makes too.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS \
      -fsanitize=address,undefined -fno-sanitize=vptr,function,null,alignment,pointer-overflow \
      -fno-sanitize-recover=all")
endif()
if(OMBRE_FUZZ)
  # Tracing comparisons would slow every run, and the fuzzers' mutator knows the words already.
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -O1 -fsanitize=fuzzer-no-link,null,alignment,pointer-overflow \
      -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth")
endif()

# The headers that nearly every file reads. They are precompiled once for the product and once for the tests.
set(OMBRE_COMMON_HEADERS <algorithm> <array> <cmath> <deque> <filesystem> <functional> <map> <memory> <optional> <set>
    <span> <sstream> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)

# ombre_seldom_hot(TARGET) optimises less, and so builds sooner, code that spends its time in other code.
function(ombre_seldom_hot target)
  if(NOT OMBRE_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# ombre_add_folders([FIRST...]) adds each folder below this one that has a CMakeLists.txt.
function(ombre_add_folders)
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  list(TRANSFORM folders REPLACE "/CMakeLists.txt" "")
  if(OMBRE_COMPILER_ONLY)
    list(REMOVE_ITEM folders runtime gradcheck inspect oracle wrapper ombre)
  endif()
  list(PREPEND folders ${ARGN})
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
  endforeach()
endfunction()

enable_testing()
add_subdirectory(external)
add_subdirectory(source)
if(OMBRE_SANITIZE)
  # A driver that stays loaded is named in reports of its leaks, so that those can be told from ours.
  target_link_libraries(ombre_vulkan INTERFACE vulkan_lvp)
endif()
if(OMBRE_BUILD_TESTS)
  add_subdirectory(tests/support)
endif()
add_subdirectory(tools)
if(NOT OMBRE_COMPILER_ONLY)
  include(tools/package/install.cmake)
endif()
if(OMBRE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
