ombre_tests(spirv test_device nlohmann_json::nlohmann_json)
