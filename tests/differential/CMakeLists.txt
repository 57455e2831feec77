ombre_tests(differential ombre_differential test_device)
add_dependencies(test_differential ombrec)
target_compile_definitions(test_differential PRIVATE OMBREC="$<TARGET_FILE:ombrec>")
