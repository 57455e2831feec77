ombre_tests(watch test_device ombre_directives)

add_test(NAME watch/cases COMMAND test_cases --flag=-g)
