#include <fmt/format.h>

#include "runtime/guards/binary.h"
#include "runtime/guards/sizes.h"
#include "runtime/guards/usage.h"

// From the appendix "Vulkan Environment for SPIR-V" of the Vulkan specification.

namespace ombre::guards {
namespace {

constexpr uint32_t kMaximallyReconverges = 6023;  // An execution mode that is newer than our SPIR-V headers.

/// Empty where it needs none, and nothing where the runtime does not enable what it needs.
std::optional<std::string_view> featureFor(spv::Capability capability) {
  using enum spv::Capability;
  switch (capability) {
    case Float16: return "shaderFloat16";
    case Float64: return "shaderFloat64";
    case Int8: return "shaderInt8";
    case Int16: return "shaderInt16";
    case Int64: return "shaderInt64";
    case StorageBuffer8BitAccess: return "storageBuffer8BitAccess";
    case StorageBuffer16BitAccess: return "storageBuffer16BitAccess";
    case UniformAndStorageBuffer8BitAccess: return "uniformAndStorageBuffer8BitAccess";
    case UniformAndStorageBuffer16BitAccess: return "uniformAndStorageBuffer16BitAccess";
    case StoragePushConstant8: return "storagePushConstant8";
    case StoragePushConstant16: return "storagePushConstant16";
    case PhysicalStorageBufferAddresses: return "bufferDeviceAddress";
    case VulkanMemoryModel: return "vulkanMemoryModel";
    case VulkanMemoryModelDeviceScope: return "vulkanMemoryModelDeviceScope";
    case VariablePointers: return "variablePointers";
    case VariablePointersStorageBuffer: return "variablePointersStorageBuffer";
    case ImageCubeArray:
    case SampledCubeArray: return "imageCubeArray";
    case ImageGatherExtended: return "shaderImageGatherExtended";
    case ImageMSArray:
    case StorageImageMultisample: return "shaderStorageImageMultisample";
    case Int64ImageEXT: return "shaderImageInt64Atomics";
    case MinLod: return "shaderResourceMinLod";
    case StorageImageReadWithoutFormat: return "shaderStorageImageReadWithoutFormat";
    case StorageImageWriteWithoutFormat: return "shaderStorageImageWriteWithoutFormat";
    case UniformBufferArrayDynamicIndexing: return "shaderUniformBufferArrayDynamicIndexing";
    case StorageBufferArrayDynamicIndexing: return "shaderStorageBufferArrayDynamicIndexing";
    case SampledImageArrayDynamicIndexing: return "shaderSampledImageArrayDynamicIndexing";
    case StorageImageArrayDynamicIndexing: return "shaderStorageImageArrayDynamicIndexing";
    case UniformBufferArrayNonUniformIndexing: return "shaderUniformBufferArrayNonUniformIndexing";
    case StorageBufferArrayNonUniformIndexing: return "shaderStorageBufferArrayNonUniformIndexing";
    case SampledImageArrayNonUniformIndexing: return "shaderSampledImageArrayNonUniformIndexing";
    case StorageImageArrayNonUniformIndexing: return "shaderStorageImageArrayNonUniformIndexing";
    case UniformTexelBufferArrayDynamicIndexing: return "shaderUniformTexelBufferArrayDynamicIndexing";
    case StorageTexelBufferArrayDynamicIndexing: return "shaderStorageTexelBufferArrayDynamicIndexing";
    case UniformTexelBufferArrayNonUniformIndexing: return "shaderUniformTexelBufferArrayNonUniformIndexing";
    case StorageTexelBufferArrayNonUniformIndexing: return "shaderStorageTexelBufferArrayNonUniformIndexing";
    case GroupNonUniformVote: return "VK_SUBGROUP_FEATURE_VOTE_BIT";
    case GroupNonUniformArithmetic: return "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT";
    case GroupNonUniformBallot: return "VK_SUBGROUP_FEATURE_BALLOT_BIT";
    case GroupNonUniformShuffle: return "VK_SUBGROUP_FEATURE_SHUFFLE_BIT";
    case GroupNonUniformShuffleRelative: return "VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT";
    case GroupNonUniformClustered: return "VK_SUBGROUP_FEATURE_CLUSTERED_BIT";
    case GroupNonUniformQuad: return "VK_SUBGROUP_FEATURE_QUAD_BIT";
    case RayQueryKHR: return "rayQuery";
    case DotProduct:
    case DotProductInputAll:
    case DotProductInput4x8Bit:
    case DotProductInput4x8BitPacked: return "shaderIntegerDotProduct";
    // These need nothing but Vulkan 1.2, or what their instructions tell.
    case Shader:
    case Matrix:
    case InputAttachment:
    case DerivativeControl:
    case DeviceGroup:
    case GroupNonUniform:
    case ShaderNonUniform:
    case Image1D:
    case Sampled1D:
    case ImageBuffer:
    case SampledBuffer:
    case ImageQuery:
    case StorageImageExtendedFormats:
    case DenormPreserve:
    case DenormFlushToZero:
    case SignedZeroInfNanPreserve:
    case RoundingModeRTE:
    case RoundingModeRTZ:
    case Int64Atomics:
    case AtomicFloat16AddEXT:
    case AtomicFloat32AddEXT:
    case AtomicFloat64AddEXT:
    case AtomicFloat16MinMaxEXT:
    case AtomicFloat32MinMaxEXT:
    case AtomicFloat64MinMaxEXT: return "";
    default: return std::nullopt;
  }
}

/// Atomics have a feature for each kind of memory, scalar and operation.
std::string featureForAtomic(const Binary& binary, const Instruction& atomic) {
  const auto storage = binary.storageOf(atomic.operands[0]);
  const Instruction& scalar = binary[binary.typeOf(atomic.operands[0]).operands[1]];
  const uint32_t width = scalar.operands[0];
  std::string_view memory = storage == spv::StorageClass::Workgroup ? "Shared" : "Buffer";
  if (storage == spv::StorageClass::Image) memory = "Image";
  if (scalar.op == spv::Op::OpTypeInt) return width == 32 ? "" : fmt::format("shader{}Int{}Atomics", memory, width);

  std::string_view operation = atomic.op == spv::Op::OpAtomicFAddEXT ? "AtomicAdd" : "Atomics";
  if (atomic.op == spv::Op::OpAtomicFMinEXT || atomic.op == spv::Op::OpAtomicFMaxEXT) operation = "AtomicMinMax";
  return fmt::format("shader{}Float{}{}", memory, width, operation);
}

}  // namespace

void addFeatures(const Binary& binary, Usage& usage) {
  std::set<std::string>& features = usage.features;
  if (binary.version() > 0x10500) features.emplace("Vulkan 1.3");
  for (const Instruction& each : binary.preamble) {
    if (each.op == spv::Op::OpExecutionModeId) features.emplace("maintenance4");
    if (each.op == spv::Op::OpExecutionMode && each.operands[1] == kMaximallyReconverges)
      features.emplace("shaderMaximalReconvergence");
    if (each.op != spv::Op::OpCapability) continue;
    if (const auto feature = featureFor(static_cast<spv::Capability>(each.operands[0]))) {
      features.emplace(*feature);
    } else {
      usage.unknownCapabilities.insert(each.operands[0]);
    }
  }
  for (const Instruction& each : binary.globals) {
    if (each.op == spv::Op::OpTypeStruct && needsScalarLayout(binary, each.id)) features.emplace("scalarBlockLayout");
  }
  for (const Instruction& each : binary.code) {
    if (isAtomic(each.op)) features.insert(featureForAtomic(binary, each));
  }
  features.erase("");
}

}  // namespace ombre::guards
