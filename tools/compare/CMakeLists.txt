if(NOT OMBRE_BUILD_TESTS)
  return()
endif()

ombre_tool(ombre-compare ombre_differential CLI11::CLI11)
add_dependencies(ombre-compare ombrec)
