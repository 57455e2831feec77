#pragma once

#include <unordered_map>

#include "base/callback.h"
#include "front/lower/module.h"
#include "ir/source_builder.h"

namespace ombre::lower {

using sema::Expr;
using sema::Stmt;

/// What an expression comes to before it is read or written.
struct Place {
  enum class Kind : uint8_t {
    Value,     // `value` itself. Writing it does nothing.
    Address,   // `value` points to it.
    Part,      // Part `value` of the one operand, which has no address.
    Swizzle,   // The components that `expr` names of the one operand.
    Bits,      // The bit field that `expr` names, in the one operand.
    Accessor,  // `property`, on the operands.
    Gather,    // A pack of the operands.
  };
  /// Where the expression's type is an interface, this may be what that is known to hold.
  Type type = nullptr;
  ir::Value value;
  Kind kind = Kind::Value;
  std::optional<ir::Marker> detached;  // Why it keeps no derivative.
  bool refusesDerivative = false;      // To assign one to it is a mistake, even if it is never read.
  bool stored = false;                 // It is laid out as the host sees it.
  std::vector<Place> operands;
  const Expr* expr = nullptr;
  DeclRef property;
  SourceLoc loc;  // Where it is named, if that is not where it is used.
};
using Places = std::vector<Place>;

/// Fills in the body of one function.
class BodyLowering {
 public:
  BodyLowering(ModuleLowering& owner, ir::Function& function)
      : owner_(owner),
        model_(owner.model),
        solver_(owner.solver),
        types_(owner.types),
        function_(function),
        b_(owner.module(), function.body) {}

  /// What is being lowered.
  SourceLoc location() const { return b_.origin.loc; }
  // statements.cpp
  void lower(const Instance& instance);
  // entry_calls.cpp
  void lowerEntry(const DeclRef& function, const ir::EntryPoint& entry, const PatchFunction& patch,
                  ir::FunctionId initialiser);

 private:
  /// Where `break` or `continue` goes, and how many deferred statements stay pending there.
  struct Exit {
    ir::BlockId scope;
    size_t deferred = 0;
  };
  /// An interface whose value is known to hold one type, within one branch of a dispatch.
  struct Opening {
    Type root = nullptr;
    Type held = nullptr;
  };
  /// Arguments, and the variables that stand in for them during a call.
  using Copies = std::vector<std::pair<Place, Place>>;
  using Words = std::vector<ir::Value>;

  // statements.cpp
  Places receiveParameters(const sema::Signature& signature);
  void bind(Decl* local, const Place& initial);
  Place allocate(Decl* local, Type type);
  /// These are true if control can go on after them.
  bool statements(const sema::Stmts& body);
  bool statement(const Stmt& stmt);
  bool leavable(const Stmt* target, std::unordered_map<const Stmt*, Exit>& exits, Callback<bool()> body);
  bool ifChain(std::span<const sema::Arm> arms);
  bool nestedArms(std::span<const sema::Arm> arms, ir::BlockId chain);
  void declare(const Stmt& stmt);
  void loop(const Stmt& stmt);
  bool range(const Stmt& stmt);
  /// Whether the selector matches each arm. A default matches when no other arm does.
  std::vector<ir::Value> matchesOf(const Stmt& stmt);
  ir::Value either(ir::Value a, ir::Value b) { return known(a) == 0U ? b : emit(ir::Op::Or, ir::kBool, {a, b}); }
  void switchOn(const Stmt& stmt);
  void runDeferred(size_t remaining);
  void returnFrom(const Place& result);
  void branch(ir::Value condition, Callback<void()> whenTrue, Callback<void()> whenFalse);

  // expressions.cpp
  Type closed(Type type) { return solver_.substitute(type, args_, element_); }
  int64_t integer(Type term);
  Place evaluate(const Expr& expr);
  Place compute(const Expr& expr, Type type);
  /// Read, and of the expression's own type.
  ir::Value value(const Expr& expr);
  ir::Value constant(Type term, ir::TypeId type);
  /// A large constant array as a static, which is built once however often it is used. Nothing for another constant.
  std::optional<Place> table(const DeclRef& constant);
  Place initial(const Expr& expr);
  ir::Value construct(const Expr& expr, Type type);
  void requireIntegers(const Expr& operation);
  ir::Value repeat(ir::Value element, Type array);
  Place conditional(const Expr& expr, Type type);
  ir::Value expand(const Expr& expr, Type type);
  ir::Value slice(const Expr& expr, Type type);
  ir::Value assembly(const Expr& expr, Type type);

  // places.cpp
  Place inMemory(Type type, ir::Value address);
  Place temporary(Type type);
  Place part(const Place& whole, ir::Value index, Type type);
  Place field(const Expr& expr, Type type);
  Place accessor(const Expr& expr, Type type);
  Place callAccessor(const Place& place, std::string_view name, Places extra = {});
  Place byReference(const Place& place);
  Place component(const Place& swizzle, uint32_t which, const Place& whole);
  ir::Value load(const Place& place);
  ir::Value loadAs(const Place& place, Type type) { return recast(load(place), place.type, type); }
  Place loaded(const Place& place) { return {place.type, load(place)}; }
  void store(const Place& place, ir::Value value);
  ir::Value loadBits(const Place& place);
  void storeBits(const Place& place, ir::Value value);
  bool isInlined() const { return function_.differentiability == ir::Differentiability::Inlined; }
  ir::Value detach(ir::Value value, ir::Marker why);
  std::optional<ir::Marker> cutOf(const Decl* declared, Type type, bool differentiable);
  void addAtomically(ir::Value address, ir::Value value);
  ir::Value addressOf(const Expr& expr, Type pointer);

  // numbers.cpp
  /// Folds integers and bools, so that conditions on generic values are known.
  ir::Value emit(ir::Op op, ir::TypeId type, ir::Values operands);
  ir::Value emit(ir::Op op, ir::TypeId type, std::initializer_list<ir::Value> operands) {
    return emit(op, type, ir::Values(operands));
  }
  std::optional<uint64_t> known(ir::Value value) const;
  ir::Value extract(ir::Value whole, uint64_t index);
  /// An aggregate from a function of each position.
  ir::Value build(ir::TypeId type, Callback<ir::Value(uint32_t)> part);
  void addScalars(std::vector<ir::Value>& scalars, ir::Value number);
  ir::Value fromScalars(ir::TypeId type, ir::Values scalars);
  ir::Value convert(ir::Value value, ir::TypeId to);
  ir::Value addDifferentials(ir::Value a, ir::Value b);
  /// The type's `dadd` of two operands, or its `dzero` with none. It calls those that the type's parts write.
  ir::Value sumOfDifferentials(Type type, ir::Values operands);

  // bytes.cpp
  /// How the matrices in a value lie in its bytes. With none, they all go row by row, whatever their types say.
  using Order = std::optional<ir::MatrixOrder>;
  /// A part of an aggregate.
  struct Stretch {
    Type type = nullptr;
    uint64_t offset = 0;
    Order order;
    uint64_t spacing = 0;  // Between the components of a row of a column-major matrix.
    layout::Rules rules = layout::Rules::Scalar;
  };
  void forEachScalar(ir::Value value, const Stretch& stretch, Callback<void(ir::Value, uint64_t)> visit);
  ir::Value fromBytes(const Stretch& stretch, Callback<ir::Value(ir::TypeId, uint64_t)> read);
  std::vector<Stretch> partsOf(const Stretch& whole);
  Words toWords(ir::Value value, Type type, Order order = ir::MatrixOrder::Default);
  ir::Value fromWords(const Words& words, Type type, Order order = ir::MatrixOrder::Default);
  ir::Value mapFloats(ir::Value value, const Stretch& stretch, Callback<ir::Value(ir::Value, uint64_t)> map);
  ir::Value castWithDerivatives(const Place& source, Type to, Order order);
  ir::Value bitCast(const Place& source, Type to, Order order = {});
  ir::Value byteAddress(ir::Value buffer, ir::Value offset, uint64_t extra, ir::TypeId scalar);
  ir::Value loadBytes(ir::Value buffer, ir::Value offset, Type type);
  void storeBytes(ir::Value buffer, ir::Value offset, const Place& source);

  // interfaces.cpp
  /// The conversions that only the generic arguments, or what an interface holds, can settle.
  ir::Value recast(ir::Value value, Type from, Type to);
  /// Between instances of one generic type, of which one has an interface in place of what that holds.
  ir::Value recastParts(ir::Value value, Type from, Type to);
  /// Whether an associated type of the interface being dispatched on is that type in this branch.
  bool opensTo(Type associated, Type concrete);
  ir::Value unwrap(ir::Value value, Type from, Type to);
  ir::Value wrap(ir::Value value, Type from, Type to);
  /// Runs `each` on what an interface value holds, whichever that is, and gives what it gives.
  ir::Value forCases(ir::Value dynamic, Type type, Type result, Callback<ir::Value(const Case&, ir::Value)> each);
  ir::Value holds(const Place& place, Type wanted);
  ir::Value fromId(Type interface, ir::Value id, const Words& words);
  ir::Value fromStored(ir::Value value, Type type);
  ir::Value toStored(ir::Value value, Type type);
  /// Nothing unless an interface value decides which function is called.
  std::optional<Place> dispatch(const Instance& callee, const Places& arguments, const Place* subject);

  // calls.cpp
  Place call(const Expr& expr, bool opaque);
  Place invoke(Instance callee, const Places& arguments, const Place* subject = nullptr);
  Place emitCall(Instance callee, const Places& arguments);
  void refine(Instance& callee, const Places& arguments);
  /// What to pass for a parameter. `copies` gets what must be copied back after the call.
  bool sharesVariable(const Places& arguments, const sema::Signature& signature, size_t index);
  ir::Value pass(const Place& argument, const sema::Parameter& parameter, Copies& copies, bool mustCopy = false);
  void copyBack(const Copies& copies);
  Place onComponents(const Instance& callee, const Places& arguments);

  // pairs.cpp
  /// Derivatives are taken of floats alone. This gives a differential the tags of its optionals and interface values:
  /// those of `primal`, or without one, that every optional is present.
  ir::Value withTags(ir::Value differential, ir::Value primal, Type type);
  /// Does that to a pair; gives anything else as it is.
  ir::Value withTags(ir::Value pair, Type type);
  /// Likewise to what a rule of the user's is given.
  Place withTags(const Place& parameter, const sema::Parameter& declared);
  /// The IR wants a pair of packs where the language has a pack of pairs.
  Type asOnePair(Type pairs);
  ir::Value transpose(ir::Value value, ir::TypeId to);
  Place callDerivative(Instance callee, const Places& arguments);

  // specialisation.cpp
  /// The value of a term that depends on specialisation constants.
  ir::Value specialised(Type term, ir::TypeId type);

  // intrinsics.cpp
  Place intrinsic(const Instance& callee, const Places& arguments);
  Place operation(ir::Op op, const sema::Signature& signature, const Places& arguments);
  Place textureOperation(ir::Op op, const sema::Signature& signature, const Places& arguments);
  ir::Value taskPayload(const Place& payload);
  /// Gives each ray query in a new variable its own state.
  void startRayQueries(ir::Value address);
  void print(const Place& format, const Place& values);
  /// Reports an index past the end of an array, a vector or a matrix, if the user asked for that.
  void checkIndex(Type whole, ir::Value index);
  std::string text(const Place& argument);

  // entry_calls.cpp
  Place varying(ir::VaryingId id, Type type);
  ir::Value groupInput(ir::Value address, const std::string& semantic, Stage stage);
  Place callStage(const DeclRef& function, std::span<const ir::EntryParameter> parameters, Stage stage);

  ModuleLowering& owner_;
  sema::SemanticModel& model_;
  sema::Solver& solver_;
  TypeLowering& types_;
  ir::Function& function_;
  ir::SourceBuilder b_;

  Decl* decl_ = nullptr;  // Whose code is being lowered, with these generic arguments.
  sema::Types args_;
  std::optional<size_t> element_;  // Within an `expand`.
  Opening opening_;
  const sema::Signature* signature_ = nullptr;
  bool isDifferentiated_ = false;
  std::unordered_map<const Decl*, Place> locals_;
  std::unordered_set<const Decl*> hoisted_;
  std::unordered_map<const Stmt*, Exit> breaks_;
  std::unordered_map<const Stmt*, Exit> continues_;
  std::vector<const Stmt*> deferred_;
};

}  // namespace ombre::lower
