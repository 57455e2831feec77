ombre_tests(debug test_device ombre_directives)

add_test(NAME debug/cases COMMAND test_cases --flag=-g)
