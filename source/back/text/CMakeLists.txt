ombre_phase(text ombre_base SPIRV-Tools-opt spirv-cross-hlsl spirv-cross-msl spirv-cross-glsl spirv-cross-core)
if(OMBRE_COMPILER_ONLY)
  set_target_properties(ombre_text PROPERTIES SOURCES targets.cpp)
endif()
