#include "analysis/inspect/trail.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/watch/places.h"
#include "base/caret.h"

namespace ombre::inspect {
namespace {

using ir::Op;
using Role = ir::Frame::Role;

std::string_view symbolOf(Op op) {
  switch (op) {
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Mul: return "*";
    case Op::Div: return "/";
    case Op::Rem: return "%";
    default: return {};
  }
}

std::string memoryNamed(const std::string& name) {
  if (name.empty()) return "memory";
  return name.substr(name.starts_with("__") ? 2 : 0);
}

std::string formulaOf(const watch::Step& step) {
  std::vector<std::string> operands;
  for (const ir::Scalar operand : step.operands) operands.push_back(toText(operand));
  const std::string result = toText(step.value);
  if (step.op == Op::Const) return "the constant " + result;
  if (step.op == Op::Var) return "reading an element that was never assigned";
  if (ir::isOpaque(step.op)) return "a texture or spirv_asm gives " + result;
  if (step.op == Op::Load || ir::isAtomic(step.op)) {
    const std::string index = operands.empty() ? "" : fmt::format("[{}]", operands[0]);
    return fmt::format("reading {} from {}{}", result, memoryNamed(step.name), index);
  }
  if (step.op == Op::Convert)
    return fmt::format("{}({}) = {}", step.value.type == ir::kF16 ? "half" : "float", operands[0], result);
  if (const std::string_view symbol = symbolOf(step.op); !symbol.empty())
    return fmt::format("{} {} {} = {}", operands[0], symbol, operands[1], result);
  return fmt::format("{}({}) = {}", ir::info(step.op).text, fmt::join(operands, ", "), result);
}

/// A rule's frame is derived where a reverse sweep runs it or transposes it.
Sweep sweepOf(const ir::Module& module, ir::FrameId innermost) {
  for (ir::FrameId at = innermost; at; at = module.frames[at].call.frame) {
    const ir::Frame& frame = module.frames[at];
    if (frame.role == Role::Pullback || (frame.role == Role::Rule && frame.primal)) return Sweep::Reverse;
    if (frame.role != Role::Call) return Sweep::Forward;
  }
  return Sweep::Primal;
}

std::string roleOf(const ir::Module& module, ir::FrameId frame) {
  if (module.frames[watch::primalFrame(module, frame)].role == Role::Rule) return "rule";
  const Role role = module.frames[frame].role;
  if (role == Role::Pullback) return "pullback";
  return role == Role::Pushforward ? "pushforward" : "";
}

/// The user's functions around a place. Of the library's it has only the one that the user's code called.
std::vector<Trail::Frame> stackAt(ir::Origin origin, const ir::Module& module, const SourceMap& sources) {
  std::vector<Trail::Frame> stack;
  std::optional<Trail::Frame> builtIn;
  for (; origin.frame; origin = module.frames[origin.frame].call) {
    const ir::Function& function = module[module.frames[origin.frame].function];
    Trail::Frame frame{function.name, roleOf(module, origin.frame), locate(sources, origin.loc)};
    if (!sources.isUsers(function.loc)) builtIn = {watch::withoutGenericArguments(function.name), frame.role};
    if (!watch::isHandwritten(function, sources)) continue;
    if (stack.empty() && builtIn) stack.push_back(*builtIn);
    stack.push_back(std::move(frame));
  }
  return stack;
}

std::string destinationOf(const watch::Step& sink) {
  if (sink.op == Op::Watch) return sink.name;
  if (ir::isOpaque(sink.op)) return "a texture or spirv_asm";
  return ir::isWave(sink.op) ? "other lanes" : memoryNamed(sink.name);
}

std::string frameText(const Trail::Frame& frame) {
  std::string text = frame.function;
  if (!frame.role.empty()) text.insert(0, frame.role == "rule" ? "the custom rule " : "the " + frame.role + " of ");
  if (frame.at.file.empty()) return text + ", which is built in";
  return fmt::format("{}, at {}:{}:{}", text, frame.at.file, frame.at.line, frame.at.column);
}

std::string excerptOf(const Location& at) {
  const std::string line = printable(at.lineText);
  const size_t indent = std::min(line.find_first_not_of(' '), line.size());
  const size_t caret = std::max(caretColumn(at.lineText, at.byte), indent) - indent;
  return fmt::format("{:17}{}\n{:{}}^\n", "", line.substr(indent), "", 17 + caret);
}

}  // namespace

Trail describe(const watch::Fault& fault, const ir::Module& module, const SourceMap& sources) {
  const watch::Step& source = fault.source;
  Trail trail{fault.thread,
              fault.threads,
              sweepOf(module, source.origin.frame),
              std::string(ir::info(source.op).text),
              source.operands,
              source.value,
              formulaOf(source),
              stackAt(source.origin, module, sources),
              destinationOf(fault.sink)};
  for (const Trail::Frame& frame : stackAt(fault.sink.origin, module, sources))
    if (trail.destinationAt.file.empty()) trail.destinationAt = frame.at;
  trail.arrivesAs = fault.sink.value;
  trail.escapes = fault.sink.op != Op::Watch;
  return trail;
}

std::string toText(const Trail& trail, bool amongThreads) {
  std::string text = std::isnan(trail.arrivesAs.asFloat()) ? "The first NaN" : "The first infinity";
  text += std::isnan(trail.arrivesAs.asFloat()) && std::isinf(trail.result.asFloat()) ? ", which began as an infinity\n"
                                                                                      : "\n";
  const auto add = [&](std::string_view label, const std::string& what) {
    text += fmt::format("  {:<11}{}\n", label, what);
  };
  if (amongThreads)
    add("thread", toText(trail.thread) +
                      (trail.threads > 1 ? fmt::format(" (one of {} with a NaN or an infinity)", trail.threads) : ""));
  add("sweep", std::array{"primal", "forward (tangents)", "reverse (adjoints)"}.at(static_cast<size_t>(trail.sweep)));
  add("operation", trail.formula);
  bool hasExcerpt = false;
  for (const Trail::Frame& frame : trail.stack) {
    add(&frame == trail.stack.data() ? "in" : "from", frameText(frame));
    if (!frame.at.file.empty() && !std::exchange(hasExcerpt, true)) text += excerptOf(frame.at);
  }
  const Location& end = trail.destinationAt;
  add("reaches",
      fmt::format("{}{}{}", trail.destination, end.file.empty() ? "" : fmt::format(", at {}:{}", end.file, end.line),
                  trail.escapes ? "" : ", but no output"));
  return text;
}

}  // namespace ombre::inspect
