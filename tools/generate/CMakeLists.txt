if(NOT OMBRE_BUILD_TESTS)
  return()
endif()

ombre_tool(ombre-generate ombre_generate ombre_gradcheck CLI11::CLI11)
if(OMBRE_SANITIZE)
  set_target_properties(ombre-generate PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
