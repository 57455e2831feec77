// Runs during the build: turns the grammars of SPIRV-Headers into the tables in spirv/grammar.cpp.

#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>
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

/// The core version of a capability, and the extension that gives it before then.
struct Provision {
  std::string version = "UINT32_MAX";
  std::string extension;
};

struct Tables {
  Rows terms;
  std::map<uint32_t, Provision> provisions;
};

/// Of several extensions, Khronos's is the most widely supported, and a vendor's the least.
int rankOf(const std::string& extension) {
  if (extension.empty()) return 0;
  if (extension.starts_with("SPV_KHR")) return 3;
  return extension.starts_with("SPV_EXT") ? 2 : 1;
}

void addProvision(const Json& capability, Tables& tables) {
  const auto version = capability.value("version", "None");
  const auto extensions = capability.value("extensions", std::vector<std::string>());
  if (version == "1.0" || (version == "None" && extensions.empty())) return;
  Provision& provision = tables.provisions[capability["value"]];
  if (version != "None") provision.version = std::string("0x10") + version.back() + "00";
  for (const std::string& each : extensions)
    if (rankOf(each) > rankOf(provision.extension)) provision.extension = each;
}

void addTerm(const Json& item, const std::string& prefix, const char* nameKey, const std::string& rest, Rows& rows) {
  rows[prefix + item[nameKey].get<std::string>()] = rest;
  for (const std::string& alias : item.value("aliases", std::vector<std::string>())) rows[prefix + alias] = rest;
}

void addGrammar(const Json& grammar, const std::string& prefix, Tables& tables) {
  for (const Json& each : grammar["instructions"])
    addTerm(each, prefix, "opname", row(each, each["opcode"], "operands"), tables.terms);
  for (const Json& kind : grammar.value("operand_kinds", Json::array())) {
    const auto name = kind["kind"].get<std::string>();
    for (const Json& each : kind.value("enumerants", Json::array())) {
      addTerm(each, name, "enumerant", row(each, each["value"], "parameters"), tables.terms);
      if (name == "Capability") addProvision(each, tables);
    }
  }
}

/// The file says what its lines mean.
void addLaterTerms(const std::string& path, Tables& tables) {
  std::ifstream in(path);
  if (!in) throw std::invalid_argument("cannot read " + path);
  std::string capability = "1";
  for (std::string line; std::getline(in, line);) {
    std::istringstream words(line);
    std::string name, value, operands;
    if (!(words >> name >> value) || name.starts_with('#')) continue;
    if (name.starts_with("Capability")) {
      capability = value;
      words >> tables.provisions[std::stoul(value)].extension;
    }
    for (std::string kind; words >> kind;)
      operands +=
          kind == "=" ? "IdResultType IdResult " : (kind.starts_with("id") ? "IdRef" + kind.substr(2) : kind) + " ";
    tables.terms[name] =
        value.append(", static_cast<spv::Capability>(").append(capability).append("), \"" + operands + "\"");
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::span<char*> arguments(words, count);
  if (arguments.size() != 4) throw std::invalid_argument("usage: spirv-grammar FOLDER LATER OUTPUT");
  const std::string folder = arguments[1];
  Tables tables;
  addGrammar(Json::parse(std::ifstream(folder + "/spirv.core.grammar.json")), "", tables);
  addGrammar(Json::parse(std::ifstream(folder + "/extinst.glsl.std.450.grammar.json")), "GLSLstd450", tables);
  addLaterTerms(arguments[2], tables);
  std::ofstream out(arguments[3]);
  out << "constexpr Term kTerms[] = {\n";
  for (const auto& [name, rest] : tables.terms) out << "{\"" << name << "\", " << rest << "},\n";
  out << "};\nconstexpr Provision kProvisions[] = {\n";
  for (const auto& [value, it] : tables.provisions)
    out << "{" << value << ", " << it.version << ", \"" << it.extension << "\"},\n";
  out << "};\n";
  return out.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
