ombre_tests(manual)
add_dependencies(test_manual ombre ombrec)
