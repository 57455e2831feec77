#pragma once

#include <unordered_map>

#include "base/steps.h"
#include "middle/flatten/buffer_pairs.h"
#include "middle/flatten/flatten.h"
#include "middle/flatten/function_summary.h"
#include "middle/flatten/items.h"
#include "middle/flatten/memory_uses.h"

namespace ombre::flatten {

/// Evaluates source form into a FlowBuilder. flatten.cpp walks functions, calls.cpp decides what a call means under
/// the derivatives around it, derivatives.cpp starts those, diff_buffers.cpp ties buffers to them,
/// own_differentials.cpp carries what no field's derivative stands for, and watches.cpp shows values to a debugger.
class Flattener {
 public:
  Flattener(ir::Module& module, ir::Body& body, const Watching& watching, BufferPairs& pairs);

  void run(ir::FunctionId function);

 private:
  using Arguments = std::span<const Item>;

  /// A block that code can leave early, and whether it is doing so.
  struct Exit {
    ir::BlockId block;
    ir::Cell taken;
  };
  /// One inlined call.
  struct Activation {
    const ir::Body& body;
    const FunctionSummary& summary;
    ir::FrameId frame;
    Table<ir::Value, Item> items;
    std::vector<Exit> exits;
    Item result;  // Its place, if the function returns early.
    bool watched = false;
  };
  enum class Mode : uint8_t { Either, Forward, Reverse, Neither };
  /// The derivatives that apply to the code at hand.
  struct Context {
    Levels levels = 0;
    Levels reversed = 0;
    uint32_t depth = 0;  // How many derivative blocks are open, whether they apply or not.

    /// Forward mode is in a body that was written for no derivative, where nobody has said which calls are constants.
    bool entersEveryCall = false;
    Levels constant = 0;    // Those for which the code is within a call that has no derivative,
    Levels unmarked = 0;    // and of them, those for which nobody has said that this is meant.
    ir::FunctionId callee;  // Of the outermost such call.
    Stop pastRule;          // For what the body of a function with a rule reads from groupshared memory.

    /// The derivative that the gradients of a DiffBuffer belong to, as a bit; or none. That is the outermost, and in
    /// one of its rules a derivative of the rule's own mode, which does the rule's work.
    Levels ofBuffers = 0;
    Mode takesBuffers = Mode::Either;  // If it begins here.
    bool lacksGradients = false;       // It is in a rule of another derivative, to which they are all zero.
    Levels transposes = 0;             // The reverse sweep that uses the forward rule around this code.

    uint32_t innermost() const { return std::bit_width(levels) - 1; }
    bool isReverse() const { return (reversed >> innermost() & 1) != 0; }
    Levels sweeps() const { return levels & reversed; }
    bool innermostHasBuffers() const { return ofBuffers == bitOf(innermost()); }
    /// `ofBuffers`, if that derivative applies here or is hidden only by an unmarked function.
    Levels seeingBuffers() const { return ofBuffers & (levels | unmarked); }
    Context outer() const;
    /// To `level`, the DiffBuffers that `function` reaches are those of an unmarked function.
    void hideBuffers(Levels level, ir::FunctionId function);
    Context inRule(Mode rule) const;
  };

  // flatten.cpp
  Item expand(ir::FunctionId id, Arguments arguments, ir::Frame::Role role = ir::Frame::Role::Call);
  const FunctionSummary& summaryOf(ir::FunctionId id);
  void walk(ir::Values insts, Callback<void()> atEnd);
  void walk(ir::BlockId block);
  void walkUnlessLeaving(ir::Values insts, Callback<void()> atEnd);
  ir::Value isLeaving();
  void control(ir::Value value);
  void leave(ir::BlockId block);
  void clearExits();
  void loop(ir::Value value);
  Item evaluate(ir::Value value);
  Item contents(const Item& buffer);
  bool isAlias(ir::Value address);
  void assign(ir::Value value);
  Item componentwise(ir::Value value);
  Item opaque(ir::Value value);
  Item itemOf(ir::Value value);
  Item global(ir::GlobalId id);
  std::vector<Item> operandsOf(ir::Value value);

  // calls.cpp
  Item call(ir::FunctionId id, Arguments arguments);
  Item callForwardThroughBody(ir::FunctionId id, Arguments arguments);
  Item callUnderSweeps(ir::FunctionId id, Arguments arguments, const Context& ofBody, Levels sweeps);
  Item callDetached(Context context, ir::FunctionId id, Arguments arguments, Stop stop);
  Item callAsConstant(ir::FunctionId id, Arguments arguments);
  Item callUnmarked(ir::FunctionId id, Arguments arguments);
  Item detachArgument(const ir::Parameter& parameter, const Item& argument, const Stop& stop);
  std::vector<Item> argumentsOfRule(ir::FunctionId id, ir::FunctionId rule, Arguments arguments);
  Item callHidden(ir::FunctionId id, Arguments arguments);
  bool ruleMissesMemory(ir::FunctionId id);
  bool isPlain(ir::TypeId type);
  bool isPlainOutput(const ir::Parameter& parameter);
  bool writesPastRule(ir::FunctionId id);
  Item callBodyOfRuled(ir::FunctionId id, Arguments arguments);
  Item callForwardRule(ir::FunctionId id, Arguments written);
  Item callBackwardRule(ir::FunctionId id, Arguments written, Callback<Item(Arguments)> primal);
  Item dataOf(const ir::Parameter& parameter, const Item& argument);
  Item argumentFor(const ir::Parameter& parameter, const Item& data);

  // derivatives.cpp
  Item forwardDerivative(ir::FunctionId id, ir::TypeId result, Arguments arguments);
  Item backwardDerivative(ir::FunctionId id, ir::TypeId result, Arguments arguments, uint64_t flags);
  Item callRuleItself(ir::FunctionId rule, Arguments arguments);
  void differentiate(ir::FunctionId id, ir::Op mode, ir::Values operands, Callback<void()> body);
  enum class Direction : uint8_t { ToPrimal, ToDifferential };
  Item zip(const Item& primal, const Item& differential, Direction direction,
           Callback<ir::Value(ir::Value, const Item&)> visit);
  Item detach(ir::Value value);
  Item fromPair(const Item& pair, ir::Marker marker);
  Item toPair(ir::TypeId pairType, const Item& primal, uint32_t level, std::optional<Stop> stop = {});
  Item diffIn(const Item& primal, const Item& place, ir::Marker marker);
  void diffOut(const Item& primal, const Item& place, ir::Marker marker);

  // diff_buffers.cpp
  ir::Value transposedTangent(ir::Value primal, const Item& gradient);
  Item readWithGradient(const Item& data, const Item& gradient);
  void writeGradient(const Item& data, const Item& gradient, bool adds = false);
  void diffStore(const Item& place, const Item& data, bool adds = false);
  std::optional<Item> gradientAt(const Item& place, bool writes);
  bool hasDerivative(const Item& place) const;
  bool isAmongGradients(const Item& place);
  Item load(const Item& place);
  void store(const Item& place, const Item& data);
  Item atomic(ir::Value value);

  // own_differentials.cpp
  ir::TypeId carriedType(ir::TypeId primal, ir::TypeId differential);
  Item toCarried(ir::TypeId primal, const Item& differential);
  Item fromCarried(ir::TypeId primal, const Item& carried, uint32_t level);
  Item carry(ir::TypeId primal, const Item& differential);
  Item uncarry(ir::TypeId differential, const Item& carried, uint32_t level);
  void encode(const ir::Struct& owner, const Item& part, bool isWhole, std::vector<ir::Value>& carriers);
  Item decode(const ir::Struct& owner, ir::TypeId part, bool isWhole, std::span<const Leaf>& carriers);
  Item decode(const Item& carried, uint32_t level);
  Item callOutside(uint32_t level, ir::FunctionId id, Arguments arguments);
  bool isSummedByRule(ir::TypeId type) {
    return hasOwnSums_ && context_.sweeps() != 0 && items_.holdsOwnDifferential(type, true);
  }
  void requireRoomInMemory(ir::TypeId type);
  Item remembered(const Item& item);
  Item takeCopy(const Item& place);
  void joinAdjoints(const Item& first, const Item& second);

  // watches.cpp
  bool isWatched(const ir::Function& function) const { return watching_.includes && watching_.includes(function); }
  Item watch(const Item& data, ir::Site site, std::vector<ir::Value> indices = {});
  Item watchAssignment(ir::Value address, const Item& data);
  void watchInPlace(const Item& place, Callback<Item(const Item&)> show);
  void watchParameters(const ir::Function& function);
  void watchWrittenParameters(const ir::Function& function);
  void watchWrittenArguments(ir::Value call, ir::Site::Kind kind);
  Item watchReturned(const Item& result);
  Item watchPrinted(ir::Value value);
  Item evaluateWatched(ir::Value value);

  ir::Module& module_;
  ir::Types& types_;
  ir::FlowBuilder b_;
  Items items_;
  const Watching& watching_;
  BufferPairs& pairs_;
  std::vector<ir::Value> iterations_;  // Of the loops around the code at hand, if any code is watched.
  Activation* active_ = nullptr;
  Context context_;
  Steps steps_{"inlining and unrolling"};
  uint32_t unrolled_ = 0;  // Iterations of all [ForceUnroll] loops so far.
  uint32_t nestedExits_ = 0;
  bool hasOwnSums_ = false;  // Some struct has a `dadd` of its own.
  std::unordered_map<ir::FunctionId, FunctionSummary> summaries_;
  Table<ir::FunctionId, uint32_t> openCalls_;
  Table<ir::GlobalId, Item> statics_;
  MemoryUses uses_{module_};
};

}  // namespace ombre::flatten
