# What glslang makes of the GLSL and the HLSL must give each case's answers too.
foreach(language glsl hlsl)
  add_test(NAME portable/${language} COMMAND test_cases --${language})
  set_tests_properties(portable/${language} PROPERTIES LABELS long)
endforeach()

# SwiftShader shares no code with Mesa. It has few optional features, and its functions are as loose as Vulkan allows.
find_file(OMBRE_SWIFTSHADER vk_swiftshader_icd.json PATHS /usr/lib/chromium)
if(OMBRE_SANITIZE OR NOT OMBRE_SWIFTSHADER)
  return()
endif()

ombre_tests(portable test_device)
add_dependencies(test_portable ombre ombrec)
target_compile_options(test_portable PRIVATE -DSWIFTSHADER="${OMBRE_SWIFTSHADER}")

add_test(NAME portable/cases COMMAND test_cases --may-lack)
set_tests_properties(portable/cases PROPERTIES ENVIRONMENT VK_ICD_FILENAMES=${OMBRE_SWIFTSHADER})
