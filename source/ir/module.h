#pragma once

#include <array>
#include <deque>
#include <string>
#include <variant>
#include <vector>

#include "ir/function.h"
#include "ir/stage.h"

namespace ombre::ir {

using GlobalId = Id<struct GlobalTag>;
using VariableId = Id<struct VariableTag>;

enum class GlobalKind : uint8_t {
  Parameter,       // Plain data, resources, or structs and arrays of both. In Space::Uniform, as are the next three.
  EntryParameter,  // A `uniform` parameter of an entry point.
  PushConstant,
  SpecConstant,
  Shared,  // In Space::Shared.
  Static,  // In Space::Local. The entry point's function initialises it, and `flatten` makes it a Var.
};

/// One step of a sum over specialisation constants, in postfix order and in 32 bits.
struct LengthStep {
  Op op = Op::Const;
  bool isSigned = false;
  uint32_t leaf = 0;  // A Const's value, or a Global's id.
};

struct Global {
  std::string name;
  TypeId type;
  GlobalKind kind = GlobalKind::Parameter;
  Placement placement;   // A SpecConstant's id is its `binding`.
  uint64_t initial = 0;  // A SpecConstant's default, as a Const holds it.
  SourceLoc loc;
  bool isVolatile = false;  // Other threads may change it at any time.
  /// Of a Shared array whose type has no count, since specialisation constants decide that. Locals and statics of such
  /// a length are Shared too, so that no pass looks into them, but each thread has its own.
  std::vector<LengthStep> length;
  bool isPerThread = false;
  FunctionId initialiser;  // Gives a Static its first value, unless that is zero.

  Space space() const {
    if (kind == GlobalKind::Shared) return Space::Shared;
    return kind == GlobalKind::Static ? Space::Local : Space::Uniform;
  }
};

/// A variable or parameter that the user named, visible from `loc` to the end of its lexical scope.
struct Variable {
  std::string name;
  TypeId type;
  SourceLoc loc;
  SourceLoc scopeBegin;
  SourceLoc scopeEnd;
};

/// One inlined call, or the code that differentiates it.
struct Frame {
  enum class Role : uint8_t { Call, Rule, Pushforward, Pullback };

  FunctionId function;
  Origin call;
  Role role = Role::Call;
  // For a derivative: the frame that it was made from and, if that was watched, the active parameters and results.
  // The returned value is the first result, if there is one, and the parameters that are written follow it.
  FrameId primal;
  std::vector<uint32_t> parameters, results;
};

using SiteId = Id<struct SiteTag>;

/// One scalar that a Watch shows. The Watch's further operands are the run-time indices in `path`, and then the
/// iteration of each loop around it, from the outermost in.
struct Site {
  enum class Kind : uint8_t {
    Variable,   // It has just been assigned.
    Parameter,  // Number `position`, as the call begins.
    Result,     // Number `position`, as the call ends.
    Printed,    // `name` is the user's label.
    Operand,    // These two go into and come out of `name`: a detach, a flat operation or an unwatched function.
    Outcome,
  };

  Kind kind = Kind::Variable;
  std::string name;
  std::string path;  // From the name to the scalar, with `[]` for each run-time index: `.lights[].power.x`.
  VariableId variable;
  uint32_t position = 0;
  bool alwaysActive = false;    // It gets an adjoint even if it depends on no input,
  bool dependsOnInput = false;  // and `autodiff` says whether it does.
};

struct Watched {
  enum class What : uint8_t { Value, Tangent, Adjoint };

  SiteId site;
  What what = What::Value;

  uint64_t pack() const { return site.index | static_cast<uint64_t>(what) << 32; }
  static Watched unpack(uint64_t imm) { return {SiteId(imm), static_cast<What>(imm >> 32)}; }
};

/// One word, or a few, of a spirv_asm instruction.
struct AsmOperand {
  enum class Kind : uint8_t {
    Literal,      // `number`
    Text,         // "text"
    Name,         // An enumerant such as `Lod`, or several joined by `|`, in `text`.
    Local,        // %text
    Result,       // result
    Operand,      // $x or &x: operand `number` of the Asm.
    Type,         // $$T
    SampledType,  // __sampledType(T): four of T's scalars.
    ImageType,    // __imageType(x), of operand `number`.
    SampledImageType,
    Builtin,      // builtin(text:T): the input variable.
    Glsl450,      // The GLSL.std.450 instruction set, unless `text` names another.
    DebugPrintf,  // The NonSemantic.DebugPrintf instruction set.
  };
  Kind kind = Kind::Literal;
  uint32_t number = 0;
  std::string text;
  TypeId type;
};

/// Operands are in SPIR-V's order: `%x : T = OpFoo a` is {T, %x, a}. `opcode` may also be one of the
/// assembler's own, such as `__truncate`.
struct AsmInstruction {
  std::string opcode;
  std::vector<AsmOperand> operands;
  SourceLoc loc;
};

struct Assembly {
  std::vector<AsmInstruction> instructions;
  uint8_t effects = kReads | kWrites | kMeets;
  Stages stages = kAllStages;  // Those that can run it,
  std::string name;            // and what to call it in any other.
  std::string refusal;         // If there is one, it is an error that optimising leaves this in the code.
  bool givesOperand = false;   // It only says something of its one operand, which a constant has no need of.
};

/// A parameter of an entry point, as its source declares it.
struct EntryParameter {
  std::string name;
  TypeId type;
  std::string semantic;
  GlobalId global;                  // Of a uniform one.
  std::vector<VaryingId> varyings;  // Of any other: its input, its output, or both.
};

struct EntryPoint {
  std::string name;
  FunctionId function;  // Takes nothing and returns nothing: it fetches the arguments and calls the user's function.
  std::array<uint32_t, 3> groupSize{1, 1, 1};
  bool saysGroupSize = false;                  // By [numthreads].
  std::array<GlobalId, 3> groupSizeConstants;  // Where [numthreads] names a specialisation constant.
  std::vector<EntryParameter> parameters;
  uint32_t waveSize = 0;  // From [WaveSize], or 0 for any.
  bool maximallyReconverges = false;
  Stage stage = Stage::Compute;
  std::vector<ExecutionMode> modes;
  std::vector<VaryingId> varyings;  // All that it has, in the order that decides their locations.
  VaryingId result;
  std::vector<UserAttribute> attributes;
};

struct Module {
  Types types;
  std::deque<Function> functions;
  Table<GlobalId, Global> globals;  // Every shader parameter, used or not, in the order that decides bindings.
  std::vector<EntryPoint> entryPoints;
  Table<VariableId, Variable> variables;
  Table<FrameId, Frame> frames;
  Table<SiteId, Site> sites;
  std::vector<std::string> strings;
  std::map<std::string, uint32_t> stringHashes;  // Of the strings in the user's code.
  std::vector<Assembly> assemblies;
  Table<VaryingId, Varying> varyings;

  Function& operator[](FunctionId id) { return functions[id.index]; }
  const Function& operator[](FunctionId id) const { return functions[id.index]; }
  /// References to functions stay valid as more are added.
  FunctionId add(Function function) {
    functions.push_back(std::move(function));
    return FunctionId(functions.size() - 1);
  }

  /// What a derivative calls in place of a function. A rule that applies comes before a substitute.
  FunctionId substituted(FunctionId id, bool isReverse) const {
    for (size_t steps = 0; (*this)[id].primalSubstitute && steps < functions.size(); ++steps) {
      const Function& function = (*this)[id];
      if (function.forwardRule || (isReverse && function.backwardRule)) break;
      id = function.primalSubstitute;
    }
    return id;
  }
};

}  // namespace ombre::ir
