if(NOT OMBRE_BUILD_TESTS)
  return()
endif()

ombre_tool(ombre-generate ombre_generate ombre_gradcheck CLI11::CLI11)
