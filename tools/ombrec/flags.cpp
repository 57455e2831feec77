#include "flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <utility>

#include "base/files.h"
#include "base/suggest.h"
#include "front/syntax/vocabulary.h"
#include "ir/stage.h"

namespace ombre::ombrec {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; at < text.size(); at += parts.back().size() + 1)
    parts.push_back(text.substr(at, text.find(separator, at) - at));
  return parts;
}

bool isOneOf(std::string_view word, std::string_view list) { return std::ranges::count(split(list, ' '), word) > 0; }

/// The place of the value among some words.
size_t choice(const Given& given, std::string_view list) {
  const std::vector<std::string_view> known = split(list, ' ');
  const auto found = std::ranges::find(known, given.value);
  if (found != known.end()) return found - known.begin();
  throw std::invalid_argument(fmt::format("-{} takes one of {}, not `{}`{}", given.flag, fmt::join(known, ", "),
                                          given.value, didYouMean(given.value, known, "`{}`")));
}

uint32_t number(const Given& given, std::string_view text) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  throw std::invalid_argument(fmt::format("-{} takes a whole number that is not negative, not `{}`", given.flag, text));
}

void addTarget(Draft& draft, const Given& given) {
  constexpr std::string_view kOthers =
      "dxbc dxbc-asm dxbc-assembly dxil dxil-asm dxil-assembly c cpp c++ cxx hpp torch torch-binding torch-cpp "
      "host-cpp exe executable sharedlib dll shader-sharedlib cuda cu cuh ptx cubin cuobj callable host-callable "
      "object-code metallib metallib-asm wgsl wgsl-spirv wgsl-spirv-asm slangvm llvm-ir";
  if (isOneOf(given.value, kOthers)) {
    throw std::invalid_argument(
        fmt::format("the target `{}` is not supported; use spirv, spirv-asm, glsl, hlsl or metal", given.value));
  }
  draft.targets.push_back(given.value == "spirv-assembly"
                              ? Target::SpirvAssembly
                              : static_cast<Target>(choice(given, "spirv spirv-asm glsl hlsl metal")));
}

/// It is that of the -entry before it, or else of all that come without one.
void giveStage(Draft& draft, Stage stage) {
  const std::vector<std::string>& entries = draft.options.entryPoints;
  if (entries.empty()) {
    draft.stage = stage;
  } else {
    draft.options.stages[entries.back().substr(0, entries.back().find('<'))] = stage;
  }
}

void setStage(Draft& draft, const Given& given) {
  const std::optional<Stage> stage = ir::stageNamed(given.value);
  if (!stage)
    throw std::invalid_argument(fmt::format("-stage takes {}, not `{}`", ir::namesOf(ir::kAllStages), given.value));
  giveStage(draft, *stage);
}

/// The N of the SPIR-V 1.N that a profile or capability implies, if it names one.
std::optional<uint32_t> spirvMinorOf(std::string_view name) {
  if (name == "spirv_latest") return 6;
  const bool namesVersion = name.starts_with("spirv_1_") && name.size() == 9 && name[8] >= '0' && name[8] <= '6';
  return namesVersion ? std::optional<uint32_t>(name[8] - '0') : std::nullopt;
}

/// A module declares only the capabilities that its code uses, so few of these matter.
void addCapabilities(Draft& draft, const Given& given) {
  for (const std::string_view each : split(given.value, '+')) {
    draft.leastSpirvMinor = std::max(draft.leastSpirvMinor, spirvMinorOf(each).value_or(0));
    draft.options.language.capabilities.emplace_back(
        each == "SPV_NV_shader_invocation_reorder" ? "spvShaderInvocationReorderNV" : each);
    if (const std::optional<Stage> stage = ir::stageNamed(each); stage && given.flag == "profile")
      giveStage(draft, *stage);
    if (isOneOf(each, "SPV_EXT_demote_to_helper_invocation spvDemoteToHelperInvocation spvDemoteToHelperInvocationEXT"))
      draft.options.demotesToHelper = true;
    if (isOneOf(each, "SPV_NV_cooperative_vector spvCooperativeVectorNV spvCooperativeVectorTrainingNV"))
      draft.options.features.cooperativeVectors = true;
    if (isOneOf(each, "spvDescriptorHeapEXT SPV_EXT_descriptor_heap spvBindlessTextureNV"))
      throw std::invalid_argument(
          fmt::format("the capability `{}` is not supported; without it, handles index arrays of descriptors", each));
  }
}

void setProfile(Draft& draft, const Given& given) {
  const std::string profile = given.value.substr(0, given.value.find('+'));
  const std::string family = profile.substr(0, profile.find('_'));
  // In the order of Stage.
  const std::vector<std::string_view> ofStages = split("cs vs hs ds gs ps as ms", ' ');
  const auto stage = std::ranges::find(ofStages, family);
  if (stage != ofStages.end()) {
    giveStage(draft, static_cast<Stage>(stage - ofStages.begin()));
  } else if (!isOneOf(family, "sm lib glsl spirv metallib metal") || (family == "spirv" && !spirvMinorOf(profile))) {
    throw std::invalid_argument(
        fmt::format("`{}` is not a profile; use one such as spirv_1_5, glsl_460 or cs_6_6", profile));
  }
  // Shader Model 6.3 brought ray tracing, which needs SPIR-V 1.4.
  const bool tracesRays = family != "glsl" && profile.substr(family.size()) >= "_6_3";
  draft.options.spirvMinorVersion = spirvMinorOf(profile).value_or(tracesRays ? 4 : 3);
  addCapabilities(draft, given);
}

void setLanguageVersion(Draft& draft, const Given& given) {
  draft.options.language.version = syntax::languageYear(given.value);
  if (draft.options.language.version == 0) choice(given, "legacy 2025 2026 latest");
}

void setEmbedStyle(Draft& draft, const Given& given) {
  draft.embedding.style = static_cast<EmbedStyle>(choice(given, "none default text binary-text u8 u16 u32 u64"));
}

void specialise(Draft& draft, const Given& given) {
  if (draft.options.entryPoints.empty()) throw std::invalid_argument("-specialize must follow an -entry");
  std::string& name = draft.options.entryPoints.back();
  name = fmt::format("{}{}>", name.ends_with('>') ? name.substr(0, name.size() - 1) + ", " : name + "<", given.value);
}

void addOutput(Draft& draft, const Given& given) {
  Draft::Path& it = draft.paths.emplace_back();
  it.path = given.value == "/dev/stdout" ? kStandardStream : given.value;
  if (!draft.targets.empty()) it.target = draft.targets.back();
  const std::vector<std::string>& entries = draft.options.entryPoints;
  if (!entries.empty()) it.entryPoint = entries.back().substr(0, entries.back().find('<'));
}

void addMacro(Draft& draft, const Given& given) { draft.options.macros.push_back(Macro::parse(given.value)); }

void addShift(Draft& draft, const Given& given) {
  const char letter = given.flag[std::string_view("fvk-").size()];
  const auto space = given.second == "all" ? std::nullopt : std::optional(number(given, given.second));
  draft.options.layout.shifts.push_back({letter, space, number(given, given.value)});
}

void addWarnings(std::vector<std::string>& to, std::string_view list) {
  for (const std::string_view each : split(list, ',')) to.push_back(syntax::warningName(each));
}

void controlWarning(Draft& draft, const Given& given) {
  WarningOptions& warnings = draft.options.warnings;
  if (given.value.starts_with("no-")) return addWarnings(warnings.disabled, given.value.substr(3));
  if (given.value == "error") return addWarnings(warnings.asErrors, "all");
  std::erase(warnings.disabled, syntax::warningName(given.value));
}

void setDebugInfo(Draft& draft, const Given& given) {
  if (!given.value.empty()) choice(given, "0 1 2 3 none minimal standard maximal dwarf default-format");
  draft.options.debugInfo = !isOneOf(given.value, "0 none");
}

void checkLevel(Draft& /*draft*/, const Given& given) {
  if (!given.value.empty()) choice(given, "0 1 2 3 none default high maximal");
}

void setFloatMode(Draft& draft, const Given& given) {
  draft.options.floatMode = static_cast<FloatMode>(choice(given, "default precise fast"));
  draft.options.features.nanPreservingWidths = draft.options.floatMode == FloatMode::Precise ? 32 : 0;
}

template <uint32_t kWidth>
void setDenormals(Draft& draft, const Given& given) {
  draft.options.denormals[kWidth] = static_cast<Denormals>(choice(given, "any preserve ftz"));
}

template <BufferLayout kLayout>
void setLayout(Draft& draft, const Given& /*given*/) {
  draft.options.layout.buffers = kLayout;
}

template <Task kTask>
void setTask(Draft& draft, const Given& /*given*/) {
  draft.task = kTask;
}

void accept(Draft& /*draft*/, const Given& /*given*/) {}

void refuse(Draft& /*draft*/, const Given& given) {
  throw std::invalid_argument(syntax::findWord(syntax::Word::Form::Flag, given.flag)->refusal());
}

using enum Takes;

// clang-format off
constexpr Flag kFlags[] = {
  {"o", One, "FILE", "Write the code there; its extension implies the target", addOutput},
  {"target", One, "TARGET", "spirv, spirv-asm, glsl, hlsl or metal", addTarget},
  {"entry", One, "NAME", "An entry point; by default, each function marked [shader(\"...\")]",
   [](Draft& d, const Given& g) { d.options.entryPoints.push_back(g.value); }},
  {"specialize", One, "TYPE", "The next generic argument of the entry point before it", specialise},
  {"derivative", One, "forward|backward", "Compile that derivative of a [Differentiable] entry point",
   [](Draft& d, const Given& g) { d.options.derivative = static_cast<KernelDerivative>(choice(g, "none forward backward")); }},
  {"stage", One, "STAGE", "Such as vertex, fragment or compute, for the -entry before it; with none, `main`", setStage},
  {"profile", One, "PROFILE", "Such as spirv_1_3 or cs_6_6; it picks the version of SPIR-V", setProfile},
  {"capability", One, "NAME[+NAME...]", "One such as spirv_1_6 raises the version of SPIR-V", addCapabilities},
  {"I", Joined, "FOLDER", "Look there for what is imported and included",
   [](Draft& d, const Given& g) { d.options.includePaths.push_back(g.value); }},
  {"D", Joined, "NAME[=VALUE]", "Define a macro", addMacro},
  {"conformance", One, "TYPE:INTERFACE[=ID]", "A type that dynamic objects may hold",
   [](Draft& d, const Given& g) { d.options.conformances.push_back(g.value); }},
  {"lang", One, "slang|hlsl", "The language of the inputs", [](Draft&, const Given& g) { choice(g, "slang hlsl"); }},
  {"std", One, "VERSION", "The version of Slang in files without #language: legacy, 2025, 2026 or latest", setLanguageVersion},
  {"disable-short-circuit", Nothing, "", "Evaluate every operand of &&, || and ?:",
   [](Draft& d, const Given&) { d.options.language.shortCircuit = false; }},
  {"unscoped-enum", Nothing, "", "Let enumerators be named without their enum",
   [](Draft& d, const Given&) { d.options.language.unscopedEnums = true; }},
  {"zero-initialize", Nothing, "", "Start each variable that has no initialiser as `= {}` would",
   [](Draft& d, const Given&) { d.options.language.zeroInitialise = true; }},
  {"source-embed-style", One, "STYLE", "Write the code as a C array: default, text, binary-text, u8, u16, u32 or u64", setEmbedStyle},
  {"source-embed-name", One, "NAME", "The name of that array", [](Draft& d, const Given& g) { d.embedding.name = g.value; }},
  {"source-embed-language", One, "c|cpp", "Its language", [](Draft&, const Given& g) { choice(g, "c C cpp c++ C++ cxx"); }},
  {"reflection-json", One, "FILE", "Write the bindings and layouts there",
   [](Draft& d, const Given& g) { d.reflectionPath = g.value; }},
  {"depfile", One, "FILE", "Write the files that were read there, for Make or Ninja",
   [](Draft& d, const Given& g) { d.dependencyPath = g.value; }},
  {"E", Nothing, "", "Only preprocess", setTask<Task::Preprocess>},
  {"output-preprocessor", Nothing, "", "", setTask<Task::Preprocess>},
  {"no-codegen", Nothing, "", "Write no code", [](Draft& d, const Given&) { d.writesCode = false; }},
  {"skip-codegen", Nothing, "", "", [](Draft& d, const Given&) { d.writesCode = false; }},

  {"matrix-layout-column-major", Nothing, "", "Keep matrices in buffers column by column (the default)",
   [](Draft& d, const Given&) { d.options.layout.rowMajor = false; }},
  {"matrix-layout-row-major", Nothing, "", "Keep them row by row",
   [](Draft& d, const Given&) { d.options.layout.rowMajor = true; }},
  {"fvk-use-gl-layout", Nothing, "", "Lay buffers out by std140 and std430 (the default), and byte-address buffers too", setLayout<BufferLayout::OpenGl>},
  {"fvk-use-scalar-layout", Nothing, "", "Align everything to its scalars", setLayout<BufferLayout::Scalar>},
  {"force-glsl-scalar-layout", Nothing, "", "", setLayout<BufferLayout::Scalar>},
  {"fvk-use-dx-layout", Nothing, "", "Lay buffers out as Direct3D does", setLayout<BufferLayout::DirectX>},
  {"fvk-use-c-layout", Nothing, "", "Lay buffers out as C does", setLayout<BufferLayout::C>},
  {"fvk-b-shift", Two, "N SPACE|all", "Add N to the bindings of that class of registers", addShift},
  {"fvk-s-shift", Two, "N SPACE|all", "", addShift},
  {"fvk-t-shift", Two, "N SPACE|all", "", addShift},
  {"fvk-u-shift", Two, "N SPACE|all", "", addShift},
  {"fvk-bind-globals", Two, "BINDING SET", "Where the buffer of global uniforms goes",
   [](Draft& d, const Given& g) { d.options.layout.globals = {number(g, g.second), number(g, g.value)}; }},
  {"bindless-space-index", One, "SET", "The descriptors behind handles take the first free set from this one on",
   [](Draft& d, const Given& g) { d.options.layout.bindlessSet = number(g, g.value); }},
  {"default-image-format-unknown", Nothing, "", "Give no writable texture a format that its source does not name",
   [](Draft& d, const Given&) { d.options.layout.impliesImageFormats = false; }},
  {"fvk-invert-y", Nothing, "", "Negate y in the positions that a stage writes",
   [](Draft& d, const Given&) { d.options.invertsY = true; }},
  {"fvk-use-dx-position-w", Nothing, "", "Give a fragment shader w in its position, and not 1 / w",
   [](Draft& d, const Given&) { d.options.invertsPositionW = true; }},
  {"fvk-use-entrypoint-name", Nothing, "", "Keep a lone entry point's name, in place of `main`",
   [](Draft& d, const Given&) { d.options.keepEntryPointName = true; }},

  {"O", MaybeJoined, "[0-3]", "Every level gives the same optimised code", checkLevel},
  {"spirv-opt", Nothing, "", "Run SPIRV-Tools' optimiser as well", [](Draft& d, const Given&) { d.runsSpirvOpt = true; }},
  {"g", MaybeJoined, "[0-3]", "Add debug information", setDebugInfo},
  {"fp-mode", One, "MODE", "default, precise or fast", setFloatMode},
  {"floating-point-mode", One, "MODE", "", setFloatMode},
  {"denorm-mode-fp16", One, "any|preserve|ftz", "What becomes of denormal floats of that width", setDenormals<16>},
  {"denorm-mode-fp32", One, "any|preserve|ftz", "", setDenormals<32>},
  {"denorm-mode-fp64", One, "any|preserve|ftz", "", setDenormals<64>},
  {"preserve-params", Nothing, "", "Declare the descriptors that the code does not use too",
   [](Draft& d, const Given&) { d.options.declaresUnusedDescriptors = true; }},
  {"obfuscate", Nothing, "", "Leave names out of the module", [](Draft& d, const Given&) { d.options.omitsNames = true; }},
  {"no-subgroups", Nothing, "", "Use no subgroup operations but the source's own",
   [](Draft& d, const Given&) { d.options.features.subgroupOperations = false; }},
  {"gpu-lanes", One, "N", "Take subgroups of N lanes or more for a GPU's; 32 by default",
   [](Draft& d, const Given& g) { d.options.features.gpuLanes = number(g, g.value); }},
  {"local-bytes", One, "N", "Replay loops to keep each thread's arrays within N bytes; 12288 by default",
   [](Draft& d, const Given& g) { d.options.features.localBytes = number(g, g.value); }},
  {"no-float-atomics", Nothing, "", "Add floats in buffers by compare and exchange",
   [](Draft& d, const Given&) { d.options.features.turnOffFloatAtomics(); }},

  {"W", Joined, "no-NAME|NAME|error", "Turn a warning off or on, or make all of them errors", controlWarning},
  {"warnings-disable", One, "NAME,...|all", "Turn warnings off",
   [](Draft& d, const Given& g) { addWarnings(d.options.warnings.disabled, g.value); }},
  {"warnings-as-errors", One, "NAME,...|all", "Make warnings errors",
   [](Draft& d, const Given& g) { addWarnings(d.options.warnings.asErrors, g.value); }},
  {"report-checkpoint-intermediates", Nothing, "", "Say what each pullback stores and what it recomputes",
   [](Draft& d, const Given&) { d.options.reportCheckpoints = true; }},
  {"print-adjoints", One, "FUNCTION", "Print the adjoint of each of its variables, as printf does",
   [](Draft& d, const Given& g) { d.options.printAdjoints.push_back(g.value); }},
  {"dump-ir", Nothing, "", "Print the IR after each pass", [](Draft& d, const Given&) { d.options.dumpIr = true; }},
  {"validate-ir", Nothing, "", "Verify the IR after each pass, and validate the SPIR-V",
   [](Draft& d, const Given&) { d.options.verify = true; }},
  {"h", Nothing, "", "Print this", setTask<Task::Help>},
  {"help", Nothing, "", "", setTask<Task::Help>},
  {"v", Nothing, "", "Print the version", setTask<Task::Version>},
  {"version", Nothing, "", "", setTask<Task::Version>},

};
// clang-format on

/// Adds slangc's other flags of one treatment, under one line of help.
void addOthers(std::vector<Flag>& flags, syntax::Word::Treatment treatment, std::string_view help,
               decltype(Flag::apply) apply) {
  constexpr std::string_view kPlaceholders[] = {"", "VALUE", "VALUE VALUE"};
  for (const syntax::Word& each : syntax::vocabulary()) {
    if (each.form != syntax::Word::Form::Flag || each.treatment != treatment) continue;
    const Takes takes = each.name == "X" ? Joined : static_cast<Takes>(each.values);
    flags.push_back({each.name, takes, kPlaceholders[each.values], std::exchange(help, ""), apply});
  }
}

}  // namespace

std::span<const Flag> flags() {
  static const std::vector<Flag> all = [] {
    std::vector<Flag> listed(std::begin(kFlags), std::end(kFlags));
    addOthers(listed, syntax::Word::Treatment::Hint, "These change nothing, and are taken for slangc's sake", accept);
    addOthers(listed, syntax::Word::Treatment::Refused, "These flags of slangc's are not supported", refuse);
    return listed;
  }();
  return all;
}

std::optional<Target> targetOfPath(const std::string& path) {
  const std::string extension = fromPath(toPath(path).extension());
  if (extension == ".spv") return Target::Spirv;
  if (isOneOf(extension, ".spv-asm .spvasm")) return Target::SpirvAssembly;
  if (isOneOf(extension, ".glsl .comp")) return Target::Glsl;
  if (extension == ".hlsl") return Target::Hlsl;
  return extension == ".metal" ? std::optional(Target::Metal) : std::nullopt;
}

}  // namespace ombre::ombrec
