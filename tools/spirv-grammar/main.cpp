// Runs during the build: turns the grammars of SPIRV-Headers into the rows of the table in spirv/grammar.cpp.

#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

namespace {

using Json = nlohmann::json;

/// The initialisers of a Term but its name, sorted by name.
using Rows = std::map<std::string, std::string>;

std::string row(const Json& item, const Json& value, const char* operandsKey) {
  std::string operands;
  for (const Json& each : item.value(operandsKey, Json::array()))
    operands += each["kind"].get<std::string>() + each.value("quantifier", "") + " ";
  auto capabilities = item.value("capabilities", std::vector<std::string>());
  std::erase(capabilities, "Kernel");
  const std::string number = value.is_string() ? value.get<std::string>() : value.dump();
  const std::string capability = capabilities.size() == 1 ? capabilities[0] : "Shader";
  return number + ", spv::Capability" + capability + ", \"" + operands + "\"";
}

void addGrammar(const std::string& path, const std::string& prefix, Rows& rows) {
  const Json grammar = Json::parse(std::ifstream(path));
  for (const Json& each : grammar["instructions"])
    rows[prefix + each["opname"].get<std::string>()] = row(each, each["opcode"], "operands");
  for (const Json& kind : grammar.value("operand_kinds", Json::array())) {
    const auto name = kind["kind"].get<std::string>();
    for (const Json& each : kind.value("enumerants", Json::array()))
      rows[name + each["enumerant"].get<std::string>()] = row(each, each["value"], "parameters");
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::span<char*> arguments(words, count);
  if (arguments.size() != 3) throw std::invalid_argument("usage: spirv-grammar FOLDER OUTPUT");
  const std::string folder = arguments[1];
  Rows rows;
  addGrammar(folder + "/spirv.core.grammar.json", "", rows);
  addGrammar(folder + "/extinst.glsl.std.450.grammar.json", "GLSLstd450", rows);
  std::ofstream out(arguments[2]);
  for (const auto& [name, rest] : rows) out << "{\"" << name << "\", " << rest << "},\n";
  return out.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
