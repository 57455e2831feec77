ombre_tests(ombre ombre_arrays)
add_dependencies(test_ombre ombre)
