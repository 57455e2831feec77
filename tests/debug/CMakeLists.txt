ombre_tests(debug test_device)
