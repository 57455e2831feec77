ombre_phase(layout ombre_ir nlohmann_json::nlohmann_json)
