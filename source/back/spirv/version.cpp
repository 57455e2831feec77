#include "back/spirv/version.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "back/spirv/grammar.h"
#include "back/spirv/writer.h"
#include "base/spirv_words.h"

namespace ombre::spirv {
namespace {

constexpr uint32_t kEmittedMinor = 5;
constexpr uint32_t kLatestMinor = 6;

/// What became core in version 1.`since`, and the extension that offered it before, if one did.
struct Promotion {
  uint32_t since;
  std::string_view extension;
};

struct Encoded {
  spv::Op op;
  std::span<const Word> operands;
};

std::vector<Encoded> decode(std::span<const Word> words) {
  std::vector<Encoded> instructions;
  forEachInstruction(words, [&](std::span<const Word> each) {
    instructions.push_back({static_cast<spv::Op>(each[0] & spv::OpCodeMask), each.subspan(1)});
  });
  return instructions;
}

std::vector<Promotion> promotionsIn(std::span<const Encoded> instructions) {
  std::vector<Promotion> found{{3, "SPV_KHR_storage_buffer_storage_class"}};
  for (const Encoded& each : instructions) {
    if (each.op != spv::OpCapability) break;
    const auto capability = static_cast<spv::Capability>(each.operands[0]);
    if (capability == spv::CapabilityRayTracingKHR || capability == spv::CapabilityMeshShadingEXT) found.push_back({4});
    const Provision* provision = provisionOf(capability);
    const uint32_t since = provision != nullptr ? provision->version >> 8 & 0xFF : 0;
    if (since > 0 && since <= kEmittedMinor) found.push_back({since, provision->extension});
  }
  return found;
}

/// The least version in which these instructions are valid.
uint32_t neededMinor(std::span<const Encoded> instructions) {
  uint32_t needed = 0;
  const auto need = [&](uint32_t minor, bool does = true) { needed = std::max(needed, does ? minor : 0); };
  for (const Promotion& each : promotionsIn(instructions)) need(each.since, each.extension.empty());
  std::set<Word> constants;
  std::set<Word> aggregates;
  for (const auto& [op, operands] : instructions) {
    switch (op) {
      case spv::OpConstant: constants.insert(operands[1]); break;
      case spv::OpTypeStruct:
      case spv::OpTypeArray: aggregates.insert(operands[0]); break;
      case spv::OpExecutionModeId: need(2); break;
      case spv::OpCopyLogical: need(4); break;
      case spv::OpSelect: need(4, aggregates.contains(operands[0])); break;
      case spv::OpGroupNonUniformBroadcast:
      case spv::OpGroupNonUniformQuadBroadcast: need(5, !constants.contains(operands[4])); break;
      default: break;
    }
  }
  return needed;
}

/// Before 1.4, an entry point lists only its inputs and outputs.
std::vector<Word> withVaryingsOnly(std::span<const Word> entry, std::span<const Encoded> instructions) {
  const auto nameEnd = std::find_if(entry.begin() + 2, entry.end(), [](Word each) { return each >> 24 == 0; }) + 1;
  const std::set<Word> listed(nameEnd, entry.end());
  std::vector<Word> kept(entry.begin(), nameEnd);
  for (const auto& [op, operands] : instructions) {
    if (op == spv::OpFunction) break;
    const bool varies =
        op == spv::OpVariable && (operands[2] == spv::StorageClassInput || operands[2] == spv::StorageClassOutput);
    if (varies && listed.contains(operands[1])) kept.push_back(operands[1]);
  }
  return kept;
}

/// Before 1.4, a private variable cannot be marked as never written.
std::set<Word> privateVariables(std::span<const Encoded> instructions) {
  std::set<Word> found;
  for (const auto& [op, operands] : instructions)
    if (op == spv::OpVariable && operands[2] == spv::StorageClassPrivate) found.insert(operands[1]);
  return found;
}

std::vector<Word> downgraded(std::span<const Word> module, std::span<const Encoded> instructions, uint32_t minor) {
  std::set<std::string_view> extensions;
  for (const Promotion& each : promotionsIn(instructions))
    if (each.since > minor) extensions.insert(each.extension);
  const std::set<Word> undecorated = minor < 4 ? privateVariables(instructions) : std::set<Word>();
  Stream out({module[0], module[1], module[2], module[3], module[4]});
  for (const auto& [op, operands] : instructions) {
    if (op != spv::OpCapability)
      for (const std::string_view each : std::exchange(extensions, {})) out.add(spv::OpExtension, {}, literal(each));
    if (op == spv::OpEntryPoint && minor < 4) {
      out.add(op, {}, withVaryingsOnly(operands, instructions));
    } else if (op != spv::OpDecorate || !undecorated.contains(operands[0])) {
      out.add(op, {}, operands);
    }
  }
  return std::move(out).take();
}

}  // namespace

void retarget(std::vector<uint32_t>& module, uint32_t minor, Diagnostics& diagnostics) {
  if (minor > kLatestMinor) throw Refusal({}, fmt::format("SPIR-V's versions go up to 1.{}", kLatestMinor));
  if (minor < kEmittedMinor) {
    const std::vector<Encoded> instructions = decode(module);
    if (const uint32_t needed = neededMinor(instructions); needed > minor) {
      diagnostics.warning(
          {}, "spirv-version",
          fmt::format("this code needs SPIR-V 1.{}, so the module has that version in place of 1.{}", needed, minor));
      minor = needed;
    }
    module = downgraded(module, instructions, minor);
  }
  module[1] = 1U << 16 | minor << 8;
}

}  // namespace ombre::spirv
