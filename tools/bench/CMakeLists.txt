ombre_tool(bench ombre_directives ombre_driver CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(bench PRIVATE OMBRE_WORKLOADS="${PROJECT_SOURCE_DIR}/shaders/bench"
                                         OMBRE_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" OMBRE_BUILD_TYPE="$<CONFIG>")
add_dependencies(bench ombrec ombre)
