ombre_phase(text ombre_base SPIRV-Tools-opt spirv-cross-hlsl spirv-cross-msl spirv-cross-glsl spirv-cross-core)
