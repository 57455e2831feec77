ombre_tool(ombrec ombre_driver SPIRV-Tools-opt spirv-cross-hlsl spirv-cross-msl spirv-cross-glsl spirv-cross-core)

# Loading shared libraries would take longer than compiling a small shader. Sanitizers need them, though.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(ombrec PRIVATE -static)
endif()
