if(NOT TARGET bench)
  return()
endif()

ombre_tests(bench nlohmann_json::nlohmann_json)
add_dependencies(test_bench bench)
