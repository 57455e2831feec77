ombre_tool(spirv-grammar nlohmann_json::nlohmann_json)
