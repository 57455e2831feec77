ombre_tool(ombre ombre_gradcheck ombre_inspect CLI11::CLI11)
