#include "middle/autodiff/lost_derivatives.h"

#include <fmt/format.h>

#include <set>

#include "ir/effects.h"
#include "ir/trace.h"
#include "middle/autodiff/activity.h"
#include "middle/autodiff/flow_graph.h"

namespace ombre::autodiff {
namespace {

using ir::Cut;
using ir::Op;
using ir::Value;

/// What reaches a value with its derivative intact.
enum Comes : uint8_t {
  kFromParameter = 1,
  kFromRule = 2,
  kOnlyInOmbre = 4,  // From a DiffBuffer, or through groupshared memory. There is no value of slangc's to keep.
  kIsTangent = 8,    // It is a forward rule's own arithmetic, and no primal value.
};

/// What a value goes on to affect.
enum Goes : uint8_t {
  kToOutput = 1,
  kToDiffBuffer = 2,
  kSeenBySlang = 4,     // On a way where nothing but unmarked calls stops it,
  kOutOfACall = 8,      // and as the result of one, which slangc refuses.
  kOutOfTheBlock = 16,  // In forward mode, that makes a tangent an output.
  kPastARule = 32,      // The result of a body, whose rule answers only for its arguments.
  kAsAPrimal = 64,      // An output, and not as a factor in a forward rule's tangent.
};

class LossFinder {
 public:
  LossFinder(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting, Value derivative)
      : module_(module),
        body_(body),
        nesting_(nesting),
        derivative_(derivative),
        block_(body[derivative].blocks[0]),
        graph_(module, body, nesting, derivative) {}

  void run(const std::function<void(Message)>& report) {
    spreadFromInputs();
    if (cuts_.empty()) return;
    spreadFromOutputs();
    std::set<std::tuple<SourceLoc, Cut, bool>> reported;
    for (const Value cut : cuts_) {
      const uint8_t comes = arrivals_.at(cut).marks, goes = before(cut);
      if ((goes & whatCountsFor(kindOf(cut))) == 0 && kindOf(cut) != Cut::Assignment) continue;
      const bool isError = body_.op(cut) == Op::DiffStore || isRefused(kindOf(cut), comes, goes);
      if (!reported.emplace(placeOf(cut).loc, kindOf(cut), isError).second) continue;
      Message message = describe(cut);
      if (!isError) message.warning = "lost-derivative";
      report(std::move(message));
    }
  }

 private:
  /// A value's Comes or Goes, and the input or the output that gave it the first of them.
  struct Marked {
    uint8_t marks = 0;
    Value end;
  };
  using Marks = std::unordered_map<Value, Marked>;

  ir::Marker markerOf(Value value) const { return ir::Marker::unpack(body_[value].imm); }
  Cut kindOf(Value value) const {
    if (graph_.isOwn(value, Op::WithTangent)) return markerOf(value).cut;
    if (!graph_.writesPlainMemory(value)) return Cut::Stated;
    // The body of a function with a rule was not written to be differentiated.
    const ir::Function& writer = module_[module_.frames[body_[value].origin.frame].function];
    const bool isChecked = !writer.isBuiltIn && !writer.hasRule() && !isInUnmarkedCode(value);
    return body_.op(value) == Op::Store && isChecked ? Cut::Assignment : Cut::Memory;
  }
  /// slangc refuses nothing there.
  bool isInUnmarkedCode(Value value) const {
    const ir::FunctionId function = module_.frames[ir::inUsersCode(module_, body_[value].origin).frame].function;
    return module_[function].differentiability == ir::Differentiability::Inlined;
  }
  bool isInBlock(Value address) const {
    const Value var = ir::varOf(body_, address);
    return var && nesting_.contains(block_, var);
  }

  /// Whether a backward rule has any of these effects on memory beyond the thread's own.
  bool touchesMemory(Value rule, uint8_t effects) const {
    return ir::anyInst(body_, body_[rule].blocks[0], [&](Value value) {
      if (body_.op(value) == Op::Print || body_.op(value) == Op::Watch) return false;
      const bool isAccess = body_.op(value) == Op::Load || body_.op(value) == Op::Store;
      return (ir::effectsOf(module_, body_, value) & (ir::kReads | ir::kWrites)) == effects
                 ? !isAccess || !ir::varOf(body_, body_.operand(value, 0))
                 : effects == ir::kWrites && ir::isAtomic(body_.op(value));
    });
  }

  uint8_t comesFrom(Value value) const {
    if (graph_.isOwn(value, Op::BackwardRule)) return touchesMemory(value, ir::kWrites) ? kFromRule : 0;
    if (!graph_.isOwn(value, Op::DiffIn) && !graph_.isOwn(value, Op::WithTangent)) return 0;
    const ir::Marker marker = markerOf(value);
    const Value second = body_.operand(value, 1);
    if (marker.cut == Cut::HiddenBuffer || marker.cut == Cut::BufferValues || marker.cut == Cut::EarlyBuffer)
      return kOnlyInOmbre;
    if (marker.cut == Cut::HiddenRule || marker.cut == Cut::EarlyRule) return kFromRule;
    if (body_.op(value) == Op::DiffIn && !ir::varOf(body_, second)) return kOnlyInOmbre;
    if (marker.cut != Cut::Stated || marker.subject == 0 || body_.isZero(second)) return 0;
    if (marker.subject == ir::Marker::kFromTangents) return 0;
    if (marker.subject != ir::Marker::kFromRule) return kFromParameter;
    return body_.op(derivative_) == Op::Forward ? kFromRule : 0;
  }

  static void mark(Marks& marks, std::vector<Value>& pending, Value value, Marked more) {
    if (more.marks == 0) return;
    Marked& own = marks[value];
    if ((more.marks & ~own.marks) == 0) return;
    own = {static_cast<uint8_t>(own.marks | more.marks), own.end ? own.end : more.end};
    pending.push_back(value);
  }

  void spreadFromInputs() {
    std::vector<Value> pending;
    for (const Value value : graph_.instructions()) mark(arrivals_, pending, value, {comesFrom(value), value});
    while (!pending.empty()) {
      const Value from = pending.back();
      pending.pop_back();
      Marked passed = arrivals_.at(from);
      if (kindOf(from) != Cut::Stated) {
        if ((passed.marks & kIsTangent) == 0) cuts_.insert(from);
        continue;
      }
      if (graph_.isOwn(from, Op::TangentOf)) passed.marks |= kIsTangent;
      if (body_.op(from) == Op::Load && ir::spaceOf(module_.types, body_, body_.operand(from, 0)) == ir::Space::Shared)
        passed.marks |= kOnlyInOmbre;
      graph_.forEachOutflow(from, [&](Value to) {
        const uint8_t ends = graph_.isOwn(to, Op::WithTangent) ? kIsTangent : 0;
        mark(arrivals_, pending, to, {static_cast<uint8_t>(passed.marks & ~ends), passed.end});
      });
    }
  }

  uint8_t goesTo(Value value) const {
    constexpr uint8_t kOutput = kToOutput | kSeenBySlang | kAsAPrimal;
    if (graph_.isOwn(value, Op::DiffOut)) {
      const Value address = body_.operand(value, 1);
      if (!ir::varOf(body_, address)) return kOutput | kToDiffBuffer;
      return isInBlock(address) ? 0 : kOutput;
    }
    if (graph_.isOwn(value, Op::DiffStore)) return kOutput | kToDiffBuffer;
    if (graph_.isOwn(value, Op::BackwardRule)) return touchesMemory(value, ir::kReads) ? kOutput : 0;
    if (kindOf(value) == Cut::IntoRule) return kToOutput | kAsAPrimal;
    const bool writes = body_.op(value) == Op::Store || body_.op(value) == Op::AtomicAdd;
    return writes && body_.op(derivative_) == Op::Forward && !isInBlock(body_.operand(value, 0)) ? kOutOfTheBlock : 0;
  }

  /// The Goes of what flows into a value.
  uint8_t before(Value value) const {
    const auto found = departures_.find(value);
    uint8_t goes = found == departures_.end() ? 0 : found->second.marks;
    if (graph_.isOwn(value, Op::TangentOf) && (goes & kOutOfTheBlock) != 0) goes |= kToOutput | kSeenBySlang;
    if (graph_.isOwn(value, Op::TangentOf) || graph_.isOwn(value, Op::WithTangent)) goes &= ~kOutOfTheBlock;
    const Cut cut = kindOf(value);
    if (graph_.isOwn(value, Op::TangentOf) && (goes & kToOutput) != 0) goes |= kAsAPrimal;
    if (graph_.isOwn(value, Op::WithTangent) && cut == Cut::Stated) goes &= ~kAsAPrimal;
    if ((cut == Cut::CallResult || cut == Cut::Operation) && (goes & kSeenBySlang) != 0 && !isInUnmarkedCode(value))
      return goes | kOutOfACall;
    return cut == Cut::Stated || cut == Cut::Call ? goes : goes & ~(kSeenBySlang | kOutOfACall);
  }

  /// The primal, before it was detached, to which a rule that is not plain arithmetic gives a tangent here; or none.
  Value resultOfForwardRule(Value value) const {
    if (!graph_.isOwn(value, Op::WithTangent) || markerOf(value).subject < ir::Marker::kFromTangents) return {};
    const Value primal = body_.operand(value, 0);
    return graph_.isOwn(primal, Op::WithTangent) ? body_.operand(primal, 0) : primal;
  }

  void spreadFromOutputs() {
    std::vector<Value> pending;
    bool hasOutput = false;
    for (const Value value : graph_.instructions()) {
      mark(departures_, pending, value, {goesTo(value), value});
      if (graph_.isOwn(value, Op::DiffIn) && ir::varOf(body_, body_.operand(value, 1)))
        mark(departures_, pending, body_.operand(value, 0), {kPastARule, value});
      if (const Value result = resultOfForwardRule(value)) mark(departures_, pending, result, {kPastARule, value});
      hasOutput = hasOutput || (goesTo(value) & kSeenBySlang) != 0 || graph_.isOwn(value, Op::TangentOf);
    }
    // With no output that can have a derivative, what the function writes is all that it could be asked about.
    for (const Value value : hasOutput ? ir::Values() : graph_.instructions())
      if (graph_.writesPlainMemory(value)) mark(departures_, pending, value, {kToOutput | kAsAPrimal, value});
    for (const Value value : body_.op(derivative_) == Op::Forward ? body_[block_].yields : ir::Values())
      mark(departures_, pending, value, {kOutOfTheBlock, derivative_});
    while (!pending.empty()) {
      const Value to = pending.back();
      pending.pop_back();
      const Marked passed{before(to), departures_.at(to).end};
      graph_.forEachInflow(to, [&](Value from) { mark(departures_, pending, from, passed); });
    }
  }

  /// The Goes that make a cut a loss.
  static uint8_t whatCountsFor(Cut cut) {
    if (cut == Cut::PastRule) return kAsAPrimal;
    const bool isHidden = cut == Cut::HiddenBuffer || cut == Cut::HiddenRule || cut == Cut::SharedPastRule ||
                          cut == Cut::EarlyBuffer || cut == Cut::EarlyRule;
    return isHidden ? kToOutput | kPastARule : kToOutput;
  }

  static bool isRefused(Cut cut, uint8_t comes, uint8_t goes) {
    if (cut == Cut::Assignment) return (comes & kFromParameter) != 0 || (goes & kToOutput) != 0;
    if ((comes & kOnlyInOmbre) != 0 || (goes & kToDiffBuffer) != 0) return true;
    return (cut == Cut::Call || cut == Cut::CallResult || cut == Cut::Operation) && (goes & kOutOfACall) != 0;
  }

  /// What is hidden within an unmarked function is mended at the call of that.
  ir::Origin placeOf(Value cut) const {
    ir::Origin place = body_[cut].origin;
    const Cut kind = kindOf(cut);
    const bool isHidden = kind == Cut::HiddenBuffer || kind == Cut::HiddenRule || kind == Cut::IntoRule;
    for (ir::FrameId at = place.frame; isHidden && at; at = module_.frames[at].call.frame)
      if (module_.frames[at].function == ir::FunctionId(markerOf(cut).subject)) place = module_.frames[at].call;
    return ir::inUsersCode(module_, place);
  }

  std::string reasonFor(Value cut) const {
    const uint32_t subject = body_.op(cut) == Op::WithTangent ? markerOf(cut).subject : 0;
    const auto typeName = [&] {
      const ir::TypeId type(subject);
      return module_.types[type].kind == ir::Kind::Struct ? module_.types.structOf(type).name : "its type";
    };
    switch (kindOf(cut)) {
      case Cut::Stated:
      case Cut::Assignment:
        return "here, since this place cannot hold one; make it differentiable, or store `detach(...)` if that is "
               "meant";
      case Cut::Operation: return "here, since this operation has none; write `no_diff` before it if that is meant";
      case Cut::Memory:
        if (body_.op(cut) == Op::DiffStore) {
          return "here, since an RWDiffBuffer holds only the outermost of nested derivatives; keep the value in a "
                 "variable, or store `detach(...)` if that is meant";
        }
        return "here, since this memory cannot hold one; use an RWDiffBuffer, or store `detach(...)` if that is meant";
      case Cut::Bytes:
        return "here, since bytes hold none; keep the value in a differentiable type or an RWDiffBuffer, or give "
               "`detach(...)` if that is meant";
      case Cut::EarlyBuffer:
      case Cut::EarlyRule:
        return "here, since this `static` got its value before the derivative began; compute it in a [Differentiable] "
               "function, or give it `detach(...)` if that is meant";
      case Cut::PlainType:
        return fmt::format(
            "here, since `{}` keeps none for this value; make it IDifferentiable, or give it `detach(...)` if that is "
            "meant",
            typeName());
      case Cut::Generic:
        return "here, since nothing requires this generic type to be IDifferentiable; add that constraint, or write "
               "`no_diff` if that is meant";
      case Cut::BufferValues:
        return "here, since `values` has none; index the DiffBuffer itself, or write `no_diff` before this if that is "
               "meant";
      case Cut::IntoRule:
        if (const ir::Function& callee = module_[ir::FunctionId(subject)]; callee.hasRule()) {
          if (module_[callee.backwardRule ? callee.backwardRule : callee.forwardRule].skipsThis) {
            return fmt::format(
                "in this call, since the rule of `{}` has none for `this` or for a plain type; make it a static "
                "function that takes a pair for `this` first, or write [NoDiffThis] if that is meant",
                callee.name);
          }
          return fmt::format(
              "in this call, since the rule of `{}` has none for an argument of a plain type; make that type "
              "IDifferentiable, or mark the parameter `no_diff`",
              callee.name);
        }
        break;
      case Cut::PastRule:
        return fmt::format(
            "in this call, since the rule of `{}` has none for all that its body writes; give that a "
            "differentiable type and return it, or mark it `no_diff`",
            module_[ir::FunctionId(subject)].name);
      case Cut::SharedPastRule:
        return fmt::format(
            "here, since the rule of `{}` has none for groupshared memory; pass this value as an argument, or "
            "write `no_diff` before it if that is meant",
            module_[ir::FunctionId(subject)].name);
      case Cut::HiddenSlope:
        return "in this call, since its rule does not apply within a function that is not differentiable; mark the "
               "callers [Differentiable], or give it `detach(...)` if that is meant";
      case Cut::Call:
      case Cut::CallResult:
      case Cut::HiddenBuffer:
      case Cut::HiddenRule: break;
    }
    const ir::Function& callee = module_[ir::FunctionId(subject)];
    if (callee.hasRule()) {
      return fmt::format(
          "{}, since the rule of `{}` gives no gradient to what its body reads; pass that as an argument, or "
          "write `no_diff` before the read if that is meant",
          callee.backwardRule ? "in this call" : "here", callee.name);
    }
    return fmt::format(
        "in this call, since `{}` is not differentiable; {}write `no_diff` before the call if that is meant",
        callee.name, callee.isBuiltIn ? "" : "mark it [Differentiable], or ");
  }

  Note noteOnInput(Value input) const {
    const SourceLoc loc = ir::inUsersCode(module_, body_[input].origin).loc;
    if ((comesFrom(input) & kOnlyInOmbre) != 0) return {loc, "it starts at this read of a DiffBuffer"};
    if ((comesFrom(input) & kFromRule) != 0) return {loc, "it starts at the custom rule of this call"};
    const ir::Parameter& parameter = differentiated().parameters[markerOf(input).subject - 1];
    return {parameter.loc ? parameter.loc : loc, fmt::format("it starts at the parameter `{}`", parameter.name)};
  }

  const ir::Function& differentiated() const {
    return module_[ir::DerivativeOf::unpack(body_[derivative_].imm).function];
  }

  Message describe(Value cut) const {
    const ir::Origin place = placeOf(cut), asked = body_[derivative_].origin;
    Message message{place.loc, "a derivative is lost " + reasonFor(cut)};
    const Cut kind = kindOf(cut);
    const bool namesInput = kind == Cut::BufferValues || kind == Cut::EarlyBuffer || kind == Cut::EarlyRule;
    if (const Value input = arrivals_.at(cut).end; input != cut || !namesInput)
      message.notes.push_back(noteOnInput(input));
    ir::noteCalls(module_, place.frame, message, asked.frame);
    message.note(asked.loc, fmt::format("the derivative of `{}` is asked for here", differentiated().name));
    return message;
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  Value derivative_;
  ir::BlockId block_;
  FlowGraph graph_;
  Marks arrivals_, departures_;
  std::set<Value> cuts_;  // The first on each way from an input.
};

/// Most derivatives have nothing that could lose one, and then no graph is needed.
bool mayLose(const ir::Module& module, const ir::Body& body, ir::BlockId block, uint32_t level) {
  return std::ranges::any_of(body[block].insts, [&](Value value) {
    const Op op = body.op(value);
    if (op == Op::If || op == Op::Loop)
      return std::ranges::any_of(body[value].blocks,
                                 [&](ir::BlockId inner) { return inner && mayLose(module, body, inner, level); });
    if (op == Op::WithTangent) return ir::Marker::unpack(body[value].imm).cut != Cut::Stated;
    if (op == Op::Store && ir::varOf(body, body.operand(value, 0))) return false;
    if (op == Op::DiffStore) return ir::Marker::unpack(body[value].imm).level != level;
    return !ir::isMarker(op) && op != Op::Barrier && (ir::effectsOf(module, body, value) & ir::kWrites) != 0;
  });
}

}  // namespace

void reportLostDerivatives(const ir::Module& module, const ir::Body& body, const std::function<void(Message)>& report) {
  std::optional<ir::Nesting> nesting;
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (!isInnermostDerivative(body, value)) return;
    if (!mayLose(module, body, body[value].blocks[0], ir::DerivativeOf::unpack(body[value].imm).level)) return;
    if (!nesting) nesting.emplace(body);
    LossFinder(module, body, *nesting, value).run(report);
  });
}

}  // namespace ombre::autodiff
