ombre_phase(inspect ombre_debug ombre_probe ombre_vulkan nlohmann_json::nlohmann_json)
