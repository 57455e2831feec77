ombre_tests(watch test_device ombre_directives)

# Debug information must change no result. These topics have every kind of variable and of control flow.
add_test(NAME watch/cases COMMAND test_cases --flag=-g beyond language resources reverse
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/cases)
set_tests_properties(watch/cases PROPERTIES LABELS long)
add_test(NAME watch/core_cases COMMAND test_cases --flag=-g ${PROJECT_SOURCE_DIR}/tests/cases/core)
