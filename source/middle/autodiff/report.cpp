#include "middle/autodiff/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/effects.h"

namespace ombre::autodiff {
namespace {

using ir::Value;

class Reporter {
 public:
  Reporter(const Activity& activity, const Plan& plan)
      : activity_(activity), body_(activity.body()), nesting_(activity.nesting()), plan_(plan) {}

  void describe(Value value) {
    if (const auto loop = plan_.loops.find(value); loop != plan_.loops.end()) describeLoop(value, loop->second);
    describeKept(value);
    for (size_t i = 0; i < body_.resultCount(value); ++i) describeKept(ir::Body::result(value, i));
  }

  uint64_t bytes() const { return bytes_; }
  std::vector<Note> notes() const {
    std::vector<Note> notes;
    for (const Entry& entry : entries_)
      notes.push_back(
          {entry.loc, entry.bytes == 0 ? entry.what : fmt::format("stored, {} bytes: {}", entry.bytes, entry.what)});
    return notes;
  }

 private:
  struct Entry {
    SourceLoc loc;
    std::string what;
    uint64_t bytes;
  };

  static uint64_t bytesOf(ir::TypeId type) {
    if (type == ir::kBool) return 4;
    return ir::isScalar(type) ? ir::bitWidth(type) / 8 : 8;
  }

  uint64_t bytesOfVar(Value var) const {
    uint64_t bytes = 0;
    for (const auto& [type, count] : sizeOfCopy(activity_, var)) bytes += bytesOf(type) * count;
    return bytes;
  }

  /// The scalars of one expression, and the copies that unrolling made of it, share a note.
  void note(Value where, uint64_t bytes, std::string what) {
    const SourceLoc loc = body_[where].origin.loc;
    const auto same =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.loc == loc && entry.what == what; });
    same == entries_.end() ? entries_.push_back({loc, std::move(what), bytes}) : void(same->bytes += bytes);
    bytes_ += bytes;
  }

  void describeKept(Value value) {
    const auto kept = plan_.kept.find(value);
    if (kept == plan_.kept.end()) return;
    const Value cause = kept->second.cause;
    const auto slots = static_cast<uint64_t>(slotsOf(body_, nesting_, value, kept->second));
    std::string_view reason = "what this reads is overwritten later";
    if (cause == value) reason = "this can happen only once";
    if (!cause) reason = "this costs more to compute again than to keep";
    note(value, slots * bytesOf(keptType(body_, value)), std::string(reason));
  }

  void describeLoop(Value loop, const LoopPlan& plan) {
    std::string_view how = "recomputed: this loop's body, in reverse order";
    if (plan.order == Order::Forward)
      how = "recomputed: this loop, in its own order, as it only adds up independent terms";
    note(loop, 0, std::string(how));
    const std::string when = plan.order == Order::Checkpointed
                                 ? fmt::format("at {} checkpoints, replayed past {} iterations", plan.slotCount(),
                                               1U << plan.checkpoints.lowBits)
                                 : fmt::format("for each of {} iterations", plan.slotCount());
    for (const size_t index : plan.state) {
      const Value next = body_.block(loop).yields[index + 1];
      note(nesting_.contains(body_[loop].blocks[0], next) ? next : loop, plan.slotCount() * bytesOf(body_.type(next)),
           fmt::format("the next iteration reads this, so it is kept {}", when));
    }
    for (const Value var : plan.arrays)
      note(body_.op(var) == ir::Op::Var ? var : loop, plan.slotCount() * bytesOfVar(var),
           fmt::format("a loop changes this array in place, so it is kept {}", when));
    for (const Value var : plan.frozen) note(var, bytesOfVar(var), "this array changes after a loop has read it");
  }

  const Activity& activity_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  const Plan& plan_;
  std::vector<Entry> entries_;
  uint64_t bytes_ = 0;
};

}  // namespace

Message describeTape(const Activity& activity, const std::optional<Plan>& plan) {
  const ir::Body& body = activity.body();
  const Derivative& derivative = activity.derivative();
  const ir::Inst& inst = body[derivative.inst];
  const std::string& name = activity.module()[ir::DerivativeOf::unpack(inst.imm).function].name;
  if (!plan) {
    return {
        inst.origin.loc,
        fmt::format("the pullback of '{}' stores 0 bytes per thread: it runs in forward mode, with a tangent for each "
                    "of its {} inputs",
                    name, derivative.inputs.size())};
  }
  Reporter reporter(activity, *plan);
  ir::forEachInst(body, derivative.block, [&](Value value) { reporter.describe(value); });
  return {
      inst.origin.loc,
      fmt::format("the pullback of '{}' stores {} bytes per thread, and recomputes the rest", name, reporter.bytes()),
      {},
      reporter.notes()};
}

}  // namespace ombre::autodiff
