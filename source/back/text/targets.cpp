#include "back/text/targets.h"

#include <fmt/format.h>

#include <stdexcept>

namespace ombre::text {
namespace {

std::string jsonOf(const Translation& translation) {
  std::vector<std::string> slots;
  for (const Slot& each : translation.slots) {
    slots.push_back(fmt::format(R"({{"name": "{}", "kind": "{}", "index": {}, "space": {}, "count": {}}})", each.name,
                                each.kind, each.index, each.space, each.count));
  }
  return fmt::format(R"({{"target": "{}", "entryPoint": "{}", "slots": [{}]}})",
                     translation.target == Target::Hlsl ? "hlsl" : "metal", translation.entryPoint,
                     fmt::join(slots, ",\n            "));
}

}  // namespace

DeviceFeatures featuresFor(Target target, DeviceFeatures features) {
  if (target == Target::Hlsl) features.turnOffFloatAtomics();
  if (!isTranslated(target)) return features;
  features.int64 = true;  // SPIRV-Cross can move a pointer only as an integer.
  features.mayBeCpu = false;
  if (target == Target::Metal) features.sharedFloatAtomics = false;
  return features;
}

std::string withSlots(std::string reflection, std::span<const Translation> translations) {
  std::vector<std::string> listed;
  for (const Translation& each : translations)
    if (each.target == Target::Hlsl || each.target == Target::Metal) listed.push_back(jsonOf(each));
  if (listed.empty()) return reflection;
  const size_t end = reflection.find_last_not_of(" \n", reflection.rfind('}') - 1) + 1;
  return reflection.insert(
      end, fmt::format(",\n    \"translations\": [\n        {}\n    ]", fmt::join(listed, ",\n        ")));
}

Translation translate(const std::vector<uint32_t>& module, Target target) {
  if (target != Target::Spirv) return toText(module, target);
  return {{reinterpret_cast<const char*>(module.data()), module.size() * sizeof(uint32_t)}};
}

#ifdef OMBRE_COMPILER_ONLY
Translation toText(const std::vector<uint32_t>& /*module*/, Target /*target*/) {
  throw std::runtime_error(
      "this ombrec was built without SPIRV-Tools and SPIRV-Cross, and writes no text; give -o FILE.spv");
}

std::vector<uint32_t> optimised(const std::vector<uint32_t>& /*module*/) {
  throw std::runtime_error("this ombrec was built without SPIRV-Tools; leave out -spirv-opt");
}
#endif

}  // namespace ombre::text
