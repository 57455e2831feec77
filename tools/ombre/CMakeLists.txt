ombre_tool(ombre ombre_gradcheck ombre_inspect CLI11::CLI11)
target_precompile_headers(ombre PRIVATE <CLI/CLI.hpp> <fmt/format.h>)
