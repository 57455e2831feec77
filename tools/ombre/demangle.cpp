#include <fmt/format.h>

#include <iostream>

#include "commands.h"
#include "ir/mangle.h"

namespace ombre::cli {
namespace {

int demangleAll(const std::vector<std::string>& names) {
  for (const std::string& name : names) fmt::print("{}\n", ir::demangle(name));
  for (std::string line; names.empty() && std::getline(std::cin, line);)
    fmt::print("{}{}", ir::demangle(line), std::cin.eof() ? "" : "\n");
  return 0;
}

}  // namespace

Command addDemangle(CLI::App& app) {
  const auto names = std::make_shared<std::vector<std::string>>();
  CLI::App& demangle = *app.add_subcommand("demangle", "Put the names of derivatives into words");
  demangle.add_option("names", *names, "With none, it filters standard input")->type_name("");
  demangle.footer("Example:\n  spirv-dis shade.spv | ombre demangle");
  return {&demangle, [names] { return demangleAll(*names); }};
}

}  // namespace ombre::cli
