#pragma once

#include <deque>
#include <map>

#include "base/steps.h"
#include "front/lower/lower.h"
#include "front/lower/types.h"

namespace ombre::lower {

using sema::Decl;
using sema::DeclRef;

/// What one function of the IR is made from.
struct Instance {
  DeclRef ref;                    // A function, or a global whose initialiser it is.
  std::vector<sema::Mode> modes;  // The derivatives that it is of that.
  Type shape = nullptr;           // The vector or matrix on whose components it calls that.
  sema::Types refined;            // By parameter: the type that an interface is known to hold, or null.
  bool direct = false;            // An interface's default, and not what the conforming type has.
  bool opaque = false;            // A wrapper that derivatives do not look into.
  bool inLibrary = false;         // A built-in as other built-ins call it, without the user's rules.

  auto operator<=>(const Instance&) const = default;
  const sema::CustomRules& rules() const { return inLibrary ? ref.decl->libraryRules : ref.decl->rules; }
  bool hasRules() const { return rules() != sema::CustomRules{}; }
  bool isDispatched() const { return ref.decl->is(sema::DeclKind::Function) && ref.decl->isRequirement() && !direct; }
};

/// Whether the callee can have an instance in which this parameter of an interface type is one known type.
bool canRefine(const Instance& callee, const sema::Parameter& parameter);

/// What a hull shader's [patchconstantfunc] takes and gives.
struct PatchFunction {
  DeclRef function;
  std::vector<ir::EntryParameter> parameters;
  ir::VaryingId result;
  ir::VaryingId controlPoint;  // Which one this thread makes.
};

/// Makes one ir::Module, with the functions and globals that the request reaches.
class ModuleLowering {
 public:
  ModuleLowering(sema::SemanticModel& model, Conformers& conformers)
      : model(model),
        solver(model, model.nowhere()),
        conformers(conformers),
        types(model, conformers, lowered_.module.types) {
    types.declareWitness = [this](const DeclRef& ref) { return function({ref}, ref.args[0]->decl->loc); };
  }

  Lowered run(const Request& request);

  ir::Module& module() { return lowered_.module; }
  /// Declares it now, and lowers its body later.
  ir::FunctionId function(Instance instance, SourceLoc use);
  /// With the generic arguments put in.
  const sema::Signature& signature(const Instance& instance);
  ir::GlobalId global(const DeclRef& ref);
  /// A variable of its own for an array whose length specialisation constants decide.
  ir::GlobalId specialisedArray(const Decl& variable, Type type);
  /// The flag that says whether a static local has its first value yet.
  ir::GlobalId guardOf(ir::GlobalId variable);
  /// A requirement of a concrete type, as the function that satisfies it; anything else as it is.
  Instance resolve(Instance instance);

  sema::SemanticModel& model;
  sema::Solver solver;
  Conformers& conformers;
  TypeLowering types;
  bool rowMajor = false;  // These two are the request's.
  layout::Rules byteRules = layout::Rules::Scalar;
  sema::Decls varyingGlobals;
  bool hasCudaKernel = false;
  Steps steps{"instantiating"};

 private:
  struct Static {
    ir::GlobalId global;
    ir::FunctionId initialiser;  // None if it starts as zero.
    uint32_t serial = 0;         // Of its declaration.
  };

  struct Pending {
    const Instance* instance;
    ir::FunctionId function;
    SourceLoc use;
    const Pending* user;  // The function in which it was first used.
    uint32_t depth;       // How many generics were instantiated on the way to it.
  };

  ir::Function declare(const Instance& instance);
  void addRules(const Instance& instance, ir::FunctionId id);
  void addRequested(const DeclRef& ref, SourceLoc use);
  void lowerBodies();
  void listGenericInstances();

  // specialisation.cpp
  void appendLength(Type term, std::vector<ir::LengthStep>& steps, SourceLoc loc);

  // order.cpp
  void lowerInitialiser();
  void rejectRecursion();

  // entry_points.cpp
  DeclRef namedFunction(const std::string& name, std::string_view role);
  void addEntryPoint(const DeclRef& function, const std::string& name, std::optional<Stage> stage = {});
  ir::EntryParameter describeParameter(Decl* parameter, const DeclRef& function, ir::EntryPoint& entry);
  ir::EntryParameter describeVaryingGlobal(Decl* variable, ir::EntryPoint& entry);
  PatchFunction describePatchFunction(const DeclRef& hull, ir::EntryPoint& entry);
  void readGroupSize(const DeclRef& function, ir::EntryPoint& entry);
  ir::Global describeGlobal(const DeclRef& ref);

  Lowered lowered_;
  std::map<Instance, ir::FunctionId> functions_;
  std::map<Instance, sema::Signature> signatures_;
  std::deque<Pending> pending_;
  const Pending* current_ = nullptr;
  std::map<DeclRef, ir::GlobalId> globals_;
  std::map<ir::GlobalId, ir::GlobalId> guards_;
  std::vector<Static> statics_;
};

}  // namespace ombre::lower
