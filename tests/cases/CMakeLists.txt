ombre_test_program(test_cases main.cpp round_trip.cpp runner.cpp LINK test_device ombre_directives ombre_text
                   ombrec_command glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)

file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER topics EXCLUDE REGEX "\\.")
foreach(topic IN LISTS topics)
  add_test(NAME cases/${topic} COMMAND test_cases ${CMAKE_CURRENT_SOURCE_DIR}/${topic})
endforeach()

# What lanes do together depends on how many they are, and on whether they are taken for a GPU's.
add_test(NAME cases/opt/gpu COMMAND test_cases ${CMAKE_CURRENT_SOURCE_DIR}/opt --flag=-gpu-lanes --flag=8)
add_test(NAME cases/opt/four_lanes COMMAND test_cases ${CMAKE_CURRENT_SOURCE_DIR}/opt)
set_tests_properties(cases/opt/four_lanes PROPERTIES ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=128)
set_tests_properties(cases/opt cases/opt/gpu cases/opt/four_lanes PROPERTIES LABELS long)
