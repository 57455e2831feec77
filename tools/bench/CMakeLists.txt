if(NOT OMBRE_BUILD_TESTS OR OMBRE_SANITIZE)
  return()
endif()

ombre_tool(bench ombre_directives ombre_driver CLI11::CLI11 nlohmann_json::nlohmann_json)
add_executable(bench_from_cpp from_cpp/main.cpp)
target_link_libraries(bench_from_cpp PRIVATE ombre_driver ombre_vulkan)
set_property(TARGET bench bench_from_cpp APPEND PROPERTY COMPILE_DEFINITIONS
             OMBRE_WORKLOADS="${PROJECT_SOURCE_DIR}/shaders/bench")
target_compile_definitions(bench PRIVATE OMBRE_PYTHON_BENCHMARK="${CMAKE_CURRENT_SOURCE_DIR}/from_python.py"
                                         OMBRE_TRAINING_BENCHMARK="${CMAKE_CURRENT_SOURCE_DIR}/training.py"
                                         OMBRE_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" OMBRE_BUILD_TYPE="$<CONFIG>")
add_dependencies(bench bench_from_cpp ombrec ombre)
