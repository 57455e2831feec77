ombre_tests(ombrec test_device)
add_dependencies(test_ombrec ombrec)
