if(NOT OMBRE_BUILD_PYTHON)
  return()
endif()

# Found here, as nanobind's functions need their variables in this folder.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(_native PRIVATE ombre_call)

# build/python holds the whole package, for the tests.
set(package ${PROJECT_BINARY_DIR}/python/ombre)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ombre ombre/*.py ombre/*.slang ombre/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ombre/${file} ${package}/${file} SYMBOLIC)
endforeach()
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
if(OMBRE_SANITIZE)
  # Python itself is not sanitized, so it must load the sanitizers first, and the C++ library for them to hook into.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE sanitizers OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment LD_PRELOAD=${sanitizers}:libstdc++.so.6 LSAN_OPTIONS=detect_leaks=0)
else()
  nanobind_add_stub(python_package MODULE _native OUTPUT ${package}/_native.pyi PYTHON_PATH ${package} DEPENDS _native
                    INCLUDE_PRIVATE)
endif()

if(OMBRE_BUILD_TESTS)
  # A test for each file, so that they run side by side.
  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/python/test_*.py)
  foreach(test IN LISTS tests)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "python/\\1" name ${test})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest ${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endforeach()
  set_tests_properties(python/diff_buffers python/examples python/graph python/tensors PROPERTIES LABELS long)
  set_tests_properties(python/jax PROPERTIES SKIP_RETURN_CODE 5)  # Where JAX is not installed.
endif()

if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION ombre COMPONENT wheel)
  install(FILES ${package}/_native.pyi DESTINATION ombre COMPONENT wheel)
  install(TARGETS ombre ombrec RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
endif()
