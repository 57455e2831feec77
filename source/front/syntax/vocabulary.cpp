#include "front/syntax/vocabulary.h"

#include <fmt/format.h>

#include <algorithm>

namespace ombre::syntax {
namespace {

std::vector<Word> listedWords() {
  using enum Word::Form;
  using enum Word::Treatment;
  // A row's `name` lists the words that are treated alike. To treat one otherwise, move it to another row.
  // clang-format off
  static constexpr Word kRows[] = {
    // Attributes of functions.
    {Attribute, Implemented, kFunction, "",
     "shader Shader numthreads NumThreads WaveSize MaximallyReconverges mutating nonmutating constref __ref "
     "__readNone __NoSideEffect NoSideEffect OverloadRank vk::spirv_instruction __intrinsic_op __target_intrinsic "
     "__implicit_conversion"},
    {Attribute, Implemented, kFunction, "",
     "Differentiable ForwardDifferentiable BackwardDifferentiable MaybeDifferentiable NoDiffThis ForwardDerivative "
     "BackwardDerivative PrimalSubstitute ForwardDerivativeOf BackwardDerivativeOf PrimalSubstituteOf "
     "ForceInline __unsafeForceInlineEarly"},
    {Attribute, Hint, kFunction, "",
     "noinline noRefInline NoDiscard NonUniformReturn PreferRecompute "
     "PreferCheckpoint spv_target_env_1_3 __glsl_extension __glsl_version __spirv_version __wgsl_extension "
     "__cuda_sm_version"},
    {Attribute, Hint, kFunction, "",
     "DllExport CudaDeviceExport CUDADeviceExport CudaHost CUDAHost CudaKernel CUDAKernel AutoPyBindCUDA "
     "TorchEntryPoint"},
    {Attribute, Refused, kFunction, "it calls code on the host",
     "DllImport"},
    {Attribute, Refused, kFunction, "use `__target_switch`",
     "__specialized_for_target"},
    {Attribute, Refused, kFunction, "buffers are indexed with 32 bits; use a pointer",
     "Shader64BitIndexing"},
    {Attribute, Refused, kFunction, "use [TreatAsDifferentiable]",
     "HasTrivialForwardDerivative"},
    {Attribute, Implemented, kFunction, "",
     "earlydepthstencil maxvertexcount instance outputtopology outputcontrolpoints domain partitioning "
     "patchconstantfunc DerivativeGroupQuad DerivativeGroupLinear QuadDerivatives RequireFullQuads"},
    {Attribute, Hint, kFunction, "",
     "maxtessfactor"},

    // Attributes of variables.
    {Attribute, Implemented, kVariable, "",
     "vk::binding gl::binding register packoffset vk::offset format vk::image_format vk::push_constant push_constant "
     "vk::constant_id vk::specialization_constant SpecializationConstant DerivativeMember"},
    {Attribute, Hint, kVariable, "",
     "vk::restrict_pointer vk::aliased_pointer disable_array_flattening"},
    {Attribute, Implemented, kVariable | kFunction, "",
     "vk::location vk::index"},
    {Attribute, Implemented, kVariable, "",
     "vk::input_attachment_index vk::shader_record shader_record"},
    {Attribute, Refused, kVariable, "give TraceRay, CallShader or ReportHit a local variable",
     "__vulkanRayPayload __vulkanCallablePayload __vulkanHitAttributes __vulkanHitObjectAttributes"},

    // Attributes of types.
    {Attribute, Implemented, kType, "",
     "Flags UnscopedEnum anyValueSize __NonCopyableType"},
    {Attribute, Hint, kType, "",
     "__AttributeUsage open sealed Specialize raypayload PyExport RequirePrelude COM __FunctionInterface"},

    // Attributes of statements.
    {Attribute, Implemented, kLoop, "",
     "MaxIters ForceUnroll unroll loop"},
    {Attribute, Hint, kLoop, "",
     "fastopt allow_uav_condition"},
    {Attribute, Hint, kBranch, "",
     "branch flatten forcecase call"},

    // Attributes of any declaration.
    {Attribute, Implemented, kDeclaration, "",
     "TreatAsDifferentiable"},
    {Attribute, Hint, kDeclaration, "",
     "require allow deprecated RemovedSince ExperimentalModule builtin KnownBuiltin __extern __AutoDiffBuiltin "
     "__requiresNVAPI __AlwaysFoldIntoUseSiteAttribute"},
    {Attribute, Refused, kDeclaration, "it belongs to slangc's own library",
     "__intrinsic_type __magic_type __GLSLRequireShaderInputParameter"},

    // The items of `layout(...)`.
    {Attribute, Implemented, kVariable, "",
     "layout::binding layout::set layout::offset layout::push_constant layout::constant_id layout::std140 "
     "layout::std430 layout::scalar layout::location layout::index layout::input_attachment_index "
     "layout::shaderRecordEXT layout::shaderRecordNV"},

    // Modifiers. The parser keeps those that are not in OMBRE_SYNTAX_MODIFIERS as attributes.
    {Modifier, Implemented, kAnywhere, "",
     "static const constexpr uniform groupshared in out inout __ref __constref no_diff public private internal "
     "__exported extern export row_major column_major precise volatile globallycoherent coherent __prefix __postfix"},
    {Modifier, Hint, kAnywhere, "",
     "inline override dyn unorm snorm highp mediump lowp restrict readonly writeonly shared dynamic_uniform "
     "__extern_cpp __builtin"},
    {Modifier, Implemented, kAnywhere, "",
     "nointerpolation noperspective linear sample centroid pervertex point line triangle lineadj triangleadj vertices "
     "indices primitives payload"},
    {Modifier, Refused, kAnywhere, "threads share only buffers and `groupshared` variables",
     "__global"},

    // Pragmas.
    {Pragma, Implemented, kAnywhere, "",
     "once warning"},

    // Flags, each with a `=` for every value that it takes. ombrec's own are listed in its help.
    {Flag, Implemented, kAnywhere, "",
     "o= target= entry= specialize= stage= profile= capability= std= lang= I= D= conformance= reflection-json= "
     "depfile= E output-preprocessor no-codegen skip-codegen source-embed-style= source-embed-name= "
     "source-embed-language= disable-short-circuit unscoped-enum zero-initialize"},
    {Flag, Implemented, kAnywhere, "",
     "matrix-layout-column-major matrix-layout-row-major fvk-use-gl-layout fvk-use-scalar-layout "
     "force-glsl-scalar-layout fvk-use-dx-layout fvk-use-c-layout fvk-b-shift== fvk-s-shift== fvk-t-shift== "
     "fvk-u-shift== fvk-bind-globals== fvk-use-entrypoint-name"},
    {Flag, Implemented, kAnywhere, "",
     "O g fp-mode= floating-point-mode= W= warnings-disable= warnings-as-errors= report-checkpoint-intermediates "
     "dump-ir validate-ir h help v version"},
    {Flag, Hint, kAnywhere, "",
     "serial-ir module-name= line-directive-mode= diagnostic-color= emit-spirv-directly emit-spirv-via-glsl "
     "skip-spirv-validation ignore-capabilities restrictive-capability-check minimum-slang-optimization "
     "disable-non-essential-validations fspv-reflect verbose-paths no-mangle experimental-feature "
     "enable-experimental-passes enable-experimental-dynamic-dispatch enable-experimental-rich-diagnostics "
     "disable-source-map disable-specialization disable-dynamic-dispatch file-system="},
    {Flag, Implemented, kAnywhere, "",
     "fvk-invert-y fvk-use-dx-position-w bindless-space-index= preserve-params obfuscate denorm-mode-fp16= "
     "denorm-mode-fp32= denorm-mode-fp64= default-image-format-unknown"},
    {Flag, Refused, kAnywhere, "only Slang is read",
     "allow-glsl pass-through= enable-effect-annotations"},
    {Flag, Refused, kAnywhere, "there are no precompiled modules",
     "r= load-core-module= save-core-module= compile-core-module "
     "emit-ir embed-downstream-ir incomplete-library dump-module get-module-info get-supported-module-versions"},
    {Flag, Refused, kAnywhere, "it is for another target or compiler",
     "emit-cpu-via-cpp emit-cpu-via-llvm llvm-target-triple= llvm-cpu= llvm-features= heterogeneous "
     "default-downstream-compiler== X= no-hlsl-binding no-hlsl-pack-constant-buffer-elements "
     "parameter-blocks-use-register-spaces"},
    {Flag, Refused, kAnywhere, "handles index arrays of descriptors, and not SPV_EXT_descriptor_heap's heaps",
     "spirv-resource-heap-stride= spirv-sampler-heap-stride= spirv-unified-descriptor-heap-stride"},
    {Flag, Refused, kAnywhere, "leave it out",
     "msvc-style-bitfield-packing "
     "separate-debug-info separate-debug-info-output= debug-info-include-source spirv-core-grammar= "
     "validate-uniformity enable-machine-readable-diagnostics output-includes help-style="},
    {Flag, Refused, kAnywhere, "coverage is not traced",
     "trace-coverage trace-function-coverage trace-branch-coverage trace-coverage-boolean trace-coverage-binding== "
     "trace-coverage-reserved-space= trace-coverage-counter-width= coverage-manifest-output="},
    {Flag, Refused, kAnywhere, "it reports on slangc's insides",
     "dump-ast dump-intermediates dump-intermediate-prefix= dump-ir-ids dump-ir-before= dump-ir-after= "
     "dump-warning-diagnostics validate-ir-detailed verify-debug-serial-ir report-downstream-time "
     "report-perf-benchmark report-detailed-perf-benchmark report-dynamic-dispatch-sites"},
  };
  // clang-format on

  std::vector<Word> words;
  for (Word each : kRows) {
    for (std::string_view rest = each.name; !rest.empty();) {
      const std::string_view listed = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(listed.size() + 1, rest.size()));
      each.name = listed.substr(0, listed.find('='));
      each.values = static_cast<uint32_t>(listed.size() - each.name.size());
      words.push_back(each);
    }
  }
  return words;
}

std::pair<Word::Form, std::string_view> sortKey(const Word& word) { return {word.form, word.name}; }

}  // namespace

std::string Word::spelling() const {
  switch (form) {
    case Form::Attribute:
      return name.starts_with("layout::") ? fmt::format("layout({})", name.substr(name.rfind(':') + 1))
                                          : fmt::format("[{}]", name);
    case Form::Modifier: return fmt::format("`{}`", name);
    case Form::Pragma: return fmt::format("#pragma {}", name);
    case Form::Flag: break;
  }
  return fmt::format("slangc's -{}", name);
}

std::string Word::refusal() const { return fmt::format("{} is not supported; {}", spelling(), reason); }

const std::vector<Word>& vocabulary() {
  static const std::vector<Word> sorted = [] {
    std::vector<Word> words = listedWords();
    std::ranges::sort(words, {}, sortKey);
    return words;
  }();
  return sorted;
}

const Word* findWord(Word::Form form, std::string_view name) {
  const auto found = std::ranges::lower_bound(vocabulary(), std::pair(form, name), {}, sortKey);
  return found != vocabulary().end() && found->form == form && found->name == name ? &*found : nullptr;
}

const Word* findAttributeWord(std::string_view name) {
  const Word* attribute = findWord(Word::Form::Attribute, name);
  return attribute != nullptr ? attribute : findWord(Word::Form::Modifier, name);
}

std::string warningName(std::string_view id) {
  constexpr std::pair<std::string_view, std::string_view> kNumbers[] = {
      {"15205", "undefined-macro"}, {"15400", "macro-redefinition"}, {"15601", "unknown-pragma"},
      {"15901", "user-warning"},    {"30081", "truncated-operand"},  {"31000", "unknown-attribute"},
      {"39001", "binding-overlap"}, {"41010", "missing-return"},
  };
  for (const auto& [code, name] : kNumbers)
    if (code == id) return std::string(name);
  return std::string(id);
}

uint32_t languageYear(std::string_view name) {
  constexpr std::pair<std::string_view, uint32_t> kVersions[] = {
      {"legacy", 2018}, {"default", 2018}, {"2018", 2018},   {"2025", 2025}, {"202a", 2025},
      {"2026", 2026},   {"202b", 2026},    {"latest", 2026}, {"202c", 2027}, {"next", 2027}};
  for (const auto& [spelling, year] : kVersions)
    if (spelling == name) return year;
  return 0;
}

}  // namespace ombre::syntax
