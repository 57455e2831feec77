ombre_tests(ombrec test_device)
add_dependencies(test_ombrec ombrec)
target_link_libraries(test_ombrec PRIVATE ombrec_command)
target_compile_definitions(test_ombrec PRIVATE OMBRE_FRONT_END="${PROJECT_SOURCE_DIR}/source/front")
