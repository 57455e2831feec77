// Runs during the build: turns the grammars of SPIRV-Headers into the tables in spirv/grammar.cpp.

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

/// The core version of a capability, and the extension that gives it before then.
struct Provision {
  std::string version = "UINT32_MAX";
  std::string extension;
};

struct Tables {
  Rows terms;
  std::map<uint32_t, Provision> provisions;
};

/// What the library uses, and the oldest headers that we build with lack.
constexpr const char* kLaterGrammar = R"({"instructions": [
  {"opname": "OpRayQueryGetIntersectionTriangleVertexPositionsKHR", "opcode": 5340,
   "operands": [{"kind": "IdResultType"}, {"kind": "IdResult"}, {"kind": "IdRef"}, {"kind": "IdRef"}]},
  {"opname": "OpTypeCooperativeVectorNV", "opcode": 5288,
   "operands": [{"kind": "IdResult"}, {"kind": "IdRef"}, {"kind": "IdRef"}]},
  {"opname": "OpCooperativeVectorMatrixMulNV", "opcode": 5289,
   "operands": [{"kind": "IdResultType"}, {"kind": "IdResult"}, {"kind": "IdRef IdRef IdRef IdRef IdRef IdRef"},
                {"kind": "IdRef IdRef IdRef IdRef"}, {"kind": "LiteralInteger"}]},
  {"opname": "OpCooperativeVectorOuterProductAccumulateNV", "opcode": 5290,
   "operands": [{"kind": "IdRef", "quantifier": "*"}]},
  {"opname": "OpCooperativeVectorReduceSumAccumulateNV", "opcode": 5291,
   "operands": [{"kind": "IdRef", "quantifier": "*"}]},
  {"opname": "OpCooperativeVectorMatrixMulAddNV", "opcode": 5292,
   "operands": [{"kind": "IdResultType"}, {"kind": "IdResult"}, {"kind": "IdRef IdRef IdRef IdRef IdRef IdRef"},
                {"kind": "IdRef IdRef IdRef IdRef IdRef IdRef IdRef"}, {"kind": "LiteralInteger"}]}],
 "operand_kinds": [
  {"kind": "BuiltIn", "enumerants": [{"enumerant": "HitTriangleVertexPositionsKHR", "value": 5335}]},
  {"kind": "Capability", "enumerants": [
   {"enumerant": "ComputeDerivativeGroupQuadsKHR", "value": 5288, "extensions": ["SPV_KHR_compute_shader_derivatives"]},
   {"enumerant": "ComputeDerivativeGroupLinearKHR", "value": 5350, "extensions": ["SPV_KHR_compute_shader_derivatives"]},
   {"enumerant": "CooperativeVectorNV", "value": 5394, "extensions": ["SPV_NV_cooperative_vector"]},
   {"enumerant": "CooperativeVectorTrainingNV", "value": 5435, "extensions": ["SPV_NV_cooperative_vector"]},
   {"enumerant": "RayTracingPositionFetchKHR", "value": 5336, "extensions": ["SPV_KHR_ray_tracing_position_fetch"]},
   {"enumerant": "RayQueryPositionFetchKHR", "value": 5391, "extensions": ["SPV_KHR_ray_tracing_position_fetch"]}]}]})";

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

}  // namespace

int main(int count, char** words) try {
  const std::span<char*> arguments(words, count);
  if (arguments.size() != 3) throw std::invalid_argument("usage: spirv-grammar FOLDER OUTPUT");
  const std::string folder = arguments[1];
  Tables tables;
  addGrammar(Json::parse(kLaterGrammar), "", tables);
  addGrammar(Json::parse(std::ifstream(folder + "/spirv.core.grammar.json")), "", tables);
  addGrammar(Json::parse(std::ifstream(folder + "/extinst.glsl.std.450.grammar.json")), "GLSLstd450", tables);
  std::ofstream out(arguments[2]);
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
