ombre_tests(vulkan test_device)
