ombre_test_program(test_cases main.cpp runner.cpp LINK test_device ombre_directives ombrec_command)

file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(FILTER topics EXCLUDE REGEX "\\.")
foreach(topic IN LISTS topics)
  add_test(NAME cases/${topic} COMMAND test_cases ${CMAKE_CURRENT_SOURCE_DIR}/${topic})
endforeach()
