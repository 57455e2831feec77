ombre_tool(ombre-generate ombre_generate ombre_harness CLI11::CLI11)
