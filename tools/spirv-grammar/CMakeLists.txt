ombre_tool(spirv-grammar nlohmann_json::nlohmann_json)
target_compile_options(spirv-grammar PRIVATE -O0)
