ombre_tests(stages test_device)
