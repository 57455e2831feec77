#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/op.h"
#include "ir/type.h"

// What differs among the shader stages. The front end and the back end read these tables, and the middle does not.

namespace ombre::ir {

/// A bit for each Stage.
using Stages = uint16_t;

template <class... Each>
constexpr Stages setOf(Each... stages) {
  return static_cast<Stages>((0U | ... | (1U << static_cast<uint32_t>(stages))));
}
constexpr bool isIn(Stage stage, Stages stages) { return (setOf(stage) & stages) != 0; }

constexpr Stages kAllStages = UINT16_MAX;
constexpr Stages kGroupStages = setOf(Stage::Compute, Stage::Task, Stage::Mesh);
constexpr Stages kRayStages =
    setOf(Stage::RayGeneration, Stage::Intersection, Stage::AnyHit, Stage::ClosestHit, Stage::Miss, Stage::Callable);

struct StageInfo {
  Stage stage;
  std::string_view name;       // In [shader("...")].
  std::string_view otherName;  // Likewise.
  std::string_view model;      // SPIR-V's execution model.
};

const StageInfo& info(Stage stage);
std::optional<Stage> stageNamed(std::string_view name);
/// Such as `vertex, hull or domain`.
std::string namesOf(Stages stages);

/// `TexCoord3` is number 3 of `TEXCOORD`.
struct Semantic {
  std::string name;
  uint32_t index = 0;

  static Semantic parse(std::string_view text);
  /// Whether the device gives or takes the value. A colour target has a location, as the user's own semantics do.
  bool isSystemValue() const { return name.starts_with("SV_") && name != "SV_TARGET"; }
};

enum class Direction : uint8_t { In, Out };

struct SystemValue {
  enum Trait : uint8_t {
    kOfVertex = 1,   // An array of vertices has one for each.
    kOfPatch = 2,    // A patch has one.
    kStacks = 4,     // Those of every index lie in one array.
    kIsPosition = 8  // The options that follow Direct3D change it.
  };

  std::string_view semantic;
  std::string_view builtIn;  // SPIR-V's name for it.
  TypeId scalar;
  uint32_t components = 1;
  Stages readers = 0;
  Stages writers = 0;
  std::string_view capability;
  uint32_t length = 0;  // If it is an array.
  uint8_t traits = 0;
  std::string_view base;  // A built-in that is subtracted from it.
  std::string_view mode;  // An execution mode that writing it needs.
  std::optional<Op> op;   // What gives it in a stage with work groups.

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// Null if that stage cannot read or write it.
const SystemValue* findSystemValue(std::string_view semantic, Stage stage, Direction direction);
/// The stages that can. None if there is no such semantic.
Stages stagesWith(std::string_view semantic, Direction direction);

using VaryingId = Id<struct VaryingTag>;

/// Data that passes from one stage to another.
struct Varying {
  enum class Rate : uint8_t {
    Invocation,
    Patch,
    // These are arrays, whose elements share their locations.
    Vertex,
    Primitive,
    Indices,  // The vertices of each primitive of a mesh.
    Stream,   // One element, which is written again for each vertex.
  };

  std::string name;
  TypeId type;
  VaryingKind kind = VaryingKind::Input;
  Rate rate = Rate::Invocation;
  Placement placement;
  SourceLoc loc;

  /// Whether its parts have locations. The others are each one variable.
  bool isLocated() const { return kind == VaryingKind::Input || kind == VaryingKind::Output; }
  Direction direction() const { return kind == VaryingKind::Output ? Direction::Out : Direction::In; }
};

struct ExecutionMode {
  std::string_view name;  // SPIR-V's.
  std::optional<uint32_t> operand;
};

}  // namespace ombre::ir
