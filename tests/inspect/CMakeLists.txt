ombre_tests(inspect nlohmann_json::nlohmann_json)
add_dependencies(test_inspect ombre ombrec)
