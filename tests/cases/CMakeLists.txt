add_executable(test_cases main.cpp runner.cpp)
target_link_libraries(test_cases PRIVATE test_device ombre_directives ombrec_command)

file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER topics EXCLUDE REGEX "\\.")
foreach(topic IN LISTS topics)
  add_test(NAME cases/${topic} COMMAND test_cases ${CMAKE_CURRENT_SOURCE_DIR}/${topic})
endforeach()
