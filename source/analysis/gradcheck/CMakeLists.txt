ombre_phase(gradcheck ombre_wrapper ombre_oracle ombre_arrays ombre_vulkan nlohmann_json::nlohmann_json glslang::glslang glslang::SPIRV
            glslang::glslang-default-resource-limits spirv-cross-core SPIRV-Tools-static)
