#include "front/lower/stages.h"

#include <algorithm>

#include "front/sema/constants.h"

namespace ombre::lower {
namespace {

using ir::setOf;
using Rate = ir::Varying::Rate;
using sema::Modifier;

constexpr ir::Stages kTessellation = setOf(Stage::Hull, Stage::Domain);
constexpr ir::Stages kHull = setOf(Stage::Hull), kGeometry = setOf(Stage::Geometry), kMesh = setOf(Stage::Mesh);

/// An attribute, with one of its choices if it takes a word, and the execution mode that it stands for.
struct ModeAttribute {
  std::string_view name;
  std::string_view choice;
  ir::Stages stages;
  std::string_view mode;
  bool takesNumber = false;
};

constexpr ModeAttribute kModeAttributes[] = {
    {"domain", "tri", kTessellation, "Triangles"},
    {"domain", "triangle", kTessellation, "Triangles"},
    {"domain", "quad", kTessellation, "Quads"},
    {"domain", "isoline", kTessellation, "Isolines"},
    {"partitioning", "integer", kTessellation, "SpacingEqual"},
    {"partitioning", "pow2", kTessellation, "SpacingEqual"},
    {"partitioning", "fractional_even", kTessellation, "SpacingFractionalEven"},
    {"partitioning", "fractional_odd", kTessellation, "SpacingFractionalOdd"},
    {"outputtopology", "triangle_cw", kTessellation, "VertexOrderCw"},
    {"outputtopology", "triangle_ccw", kTessellation, "VertexOrderCcw"},
    {"outputtopology", "point", kTessellation, "PointMode"},
    {"outputtopology", "line", kTessellation, ""},
    {"outputtopology", "triangle", kMesh, "OutputTrianglesEXT"},
    {"outputtopology", "line", kMesh, "OutputLinesEXT"},
    {"outputtopology", "point", kMesh, "OutputPoints"},
    {"outputcontrolpoints", "", kHull, "OutputVertices", true},
    {"maxvertexcount", "", kGeometry, "OutputVertices", true},
    {"instance", "", kGeometry, "Invocations", true},
    {"earlydepthstencil", "", setOf(Stage::Fragment), "EarlyFragmentTests"},
    {"QuadDerivatives", "", setOf(Stage::Fragment), "QuadDerivativesKHR"},
    {"RequireFullQuads", "", setOf(Stage::Fragment), "RequireFullQuadsKHR"},
    {"DerivativeGroupQuad", "", setOf(Stage::Compute), "DerivativeGroupQuadsNV"},
    {"DerivativeGroupLinear", "", setOf(Stage::Compute), "DerivativeGroupLinearNV"},
};

/// An attribute that some stages cannot do without, unless it has a default.
struct NeededAttribute {
  std::string_view name;
  ir::Stages stages;
  ir::ExecutionMode otherwise;
};

constexpr NeededAttribute kNeededAttributes[] = {
    {"domain", kTessellation},      {"partitioning", kTessellation, {"SpacingEqual"}},
    {"outputcontrolpoints", kHull}, {"patchconstantfunc", kHull},
    {"maxvertexcount", kGeometry},  {"instance", kGeometry, {"Invocations", 1}},
    {"outputtopology", kMesh},
};

/// A parameter that stands for many vertices or primitives, by a modifier or by its type.
struct Collection {
  std::optional<Modifier> modifier;
  std::string_view type;
  ir::Stages stages;
  VaryingKind kind;
  Rate rate;
  std::string_view mode;
  uint32_t count = 0;  // That its array must have, if any.
};

constexpr Collection kCollections[] = {
    {Modifier::Point, "", kGeometry, VaryingKind::Input, Rate::Vertex, "InputPoints", 1},
    {Modifier::Line, "", kGeometry, VaryingKind::Input, Rate::Vertex, "InputLines", 2},
    {Modifier::Triangle, "", kGeometry, VaryingKind::Input, Rate::Vertex, "Triangles", 3},
    {Modifier::LineAdjacency, "", kGeometry, VaryingKind::Input, Rate::Vertex, "InputLinesAdjacency", 4},
    {Modifier::TriangleAdjacency, "", kGeometry, VaryingKind::Input, Rate::Vertex, "InputTrianglesAdjacency", 6},
    {{}, "PointStream", kGeometry, VaryingKind::Output, Rate::Stream, "OutputPoints"},
    {{}, "LineStream", kGeometry, VaryingKind::Output, Rate::Stream, "OutputLineStrip"},
    {{}, "TriangleStream", kGeometry, VaryingKind::Output, Rate::Stream, "OutputTriangleStrip"},
    {{}, "InputPatch", kTessellation, VaryingKind::Input, Rate::Vertex},
    {{}, "OutputPatch", kTessellation, VaryingKind::Input, Rate::Vertex},
    {Modifier::Vertices, "OutputVertices", kMesh, VaryingKind::Output, Rate::Vertex, "OutputVertices"},
    {Modifier::Indices, "OutputIndices", kMesh, VaryingKind::Output, Rate::Indices, "OutputPrimitivesEXT"},
    {Modifier::Primitives, "OutputPrimitives", kMesh, VaryingKind::Output, Rate::Primitive},
    {Modifier::Payload, "", kMesh, VaryingKind::TaskPayload, Rate::Invocation},
};

const Collection* collectionOf(sema::SemanticModel& model, const Decl& parameter, Type type) {
  for (const Collection& each : kCollections)
    if ((each.modifier && parameter.has(*each.modifier)) || (!each.type.empty() && model.isCore(type, each.type)))
      return &each;
  return nullptr;
}

bool writes(const Decl& parameter) { return parameter.has(Modifier::Out) || parameter.has(Modifier::InOut); }

bool hasSemantic(const ir::Types& types, ir::TypeId type) {
  return types[type].kind == ir::Kind::Struct && std::ranges::any_of(types.structOf(type).fields, [&](auto& field) {
           return !field.placement.semantic.empty() || hasSemantic(types, field.type);
         });
}

bool holdsResource(const ir::Types& types, ir::TypeId type) {
  if (types[type].kind == ir::Kind::Array) return holdsResource(types, types[type].element);
  if (types[type].kind != ir::Kind::Struct) return types[type].kind == ir::Kind::Resource;
  return std::ranges::any_of(types.structOf(type).fields, [&](auto& it) { return holdsResource(types, it.type); });
}

/// The library's handles to a stage's arrays become those arrays.
void describeCollection(ModuleLowering& owner, const Collection& collection, Type type, ir::Varying& varying,
                        ir::EntryPoint& entry) {
  if (!ir::isIn(entry.stage, collection.stages))
    sema::fail(varying.loc, "only a {} shader has a parameter like `{}`", ir::namesOf(collection.stages), varying.name);
  ir::Types& types = owner.module().types;
  varying.kind = collection.kind;
  varying.rate = collection.rate;
  if (collection.rate == Rate::Invocation) return;
  if (types[varying.type].kind == ir::Kind::Resource) {
    const bool isSized = collection.rate != Rate::Stream && type->args.size() > 1;
    varying.type = types.array(types[varying.type].element, isSized ? static_cast<uint32_t>(type->args[1]->bits) : 1);
  }
  const uint32_t count = types[varying.type].kind == ir::Kind::Array ? types[varying.type].count : 0;
  if (count == 0) sema::fail(varying.loc, "`{}` must be an array with a size", varying.name);
  if (collection.count != 0 && count != collection.count)
    sema::fail(varying.loc, "this primitive has {} vertices, not {}", collection.count, count);
  if (collection.mode.empty()) return;
  entry.modes.push_back({collection.mode, entry.stage == Stage::Mesh ? std::optional(count) : std::nullopt});
}

VaryingKind rayKindOf(const Decl& parameter, Stage stage) {
  if (writes(parameter) && stage == Stage::Callable) return VaryingKind::CallableData;
  if (writes(parameter) && ir::isIn(stage, setOf(Stage::AnyHit, Stage::ClosestHit, Stage::Miss)))
    return VaryingKind::RayPayload;
  if (!writes(parameter) && ir::isIn(stage, setOf(Stage::AnyHit, Stage::ClosestHit))) return VaryingKind::HitAttributes;
  sema::fail(parameter.loc, "a {} shader has no {} like `{}`; mark it `uniform` if the host gives it",
             ir::info(stage).name, writes(parameter) ? "output" : "input", parameter.name);
}

}  // namespace

ir::VaryingId addVarying(ir::Module& module, ir::EntryPoint& entry, ir::Varying varying) {
  if (holdsResource(module.types, varying.type))
    sema::fail(varying.loc, "a buffer, texture or sampler cannot pass between stages; pass an index or a handle");
  for (const ir::VaryingId other : entry.varyings) {
    if (!varying.isLocated() && module.varyings[other].kind == varying.kind)
      sema::fail(varying.loc, "a stage has one parameter of this kind; gather `{}` and `{}` in one struct",
                 module.varyings[other].name, varying.name);
  }
  return entry.varyings.emplace_back(module.varyings.add(std::move(varying)));
}

const syntax::Attribute* stageAttribute(const Decl& function, std::string_view name) {
  if (function.syntax == nullptr) return nullptr;
  const auto lower = [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); };
  for (const syntax::Attribute& each : function.syntax->attributes)
    if (std::ranges::equal(each.name, name, {}, lower, lower)) return &each;
  return nullptr;
}

std::string_view textIn(const syntax::Attribute& attribute) {
  const auto* text = attribute.arguments.size() == 1 ? attribute.arguments[0]->as<syntax::StringExpr>() : nullptr;
  if (text == nullptr) sema::fail(attribute.loc, "[{}] takes one word, in quotes", attribute.name);
  return text->value;
}

Stage stageOf(const Decl& function, std::optional<Stage> asked) {
  const syntax::Attribute* attribute = stageAttribute(function, "shader");
  if (attribute == nullptr) return asked.value_or(Stage::Compute);
  const std::optional<Stage> marked = ir::stageNamed(textIn(*attribute));
  if (!marked)
    sema::fail(attribute->loc, "`{}` shaders are not supported; the stages are {}", textIn(*attribute),
               ir::namesOf(ir::kAllStages));
  if (asked.value_or(*marked) != *marked)
    sema::fail(attribute->loc, "`{}` is a {} shader, and a {} shader was asked for", function.name,
               ir::info(*marked).name, ir::info(*asked).name);
  return *marked;
}

void readModes(sema::SemanticModel& model, const DeclRef& function, ir::EntryPoint& entry) {
  if (entry.stage == Stage::Fragment) entry.modes.push_back({"OriginUpperLeft"});
  for (const ModeAttribute& each : kModeAttributes) {
    const syntax::Attribute* given = stageAttribute(*function.decl, each.name);
    if (given == nullptr || !ir::isIn(entry.stage, each.stages)) continue;
    const auto isMeant = [&](const ModeAttribute& it) {
      return it.name == each.name && ir::isIn(entry.stage, it.stages) && it.choice == textIn(*given);
    };
    if (!each.choice.empty() && std::ranges::none_of(kModeAttributes, isMeant))
      sema::fail(given->loc, "[{}] has no choice `{}` here; use one such as `{}`", each.name, textIn(*given),
                 each.choice);
    if (each.mode.empty() || (!each.choice.empty() && !isMeant(each))) continue;
    entry.modes.push_back({each.mode});
    if (!each.takesNumber) continue;
    const int64_t number =
        given->arguments.size() == 1 ? integerWithin(model, function.decl, *given->arguments[0], function.args) : 0;
    if (number < 1 || number > UINT16_MAX) sema::fail(given->loc, "[{}] takes a number from 1 to 65535", each.name);
    entry.modes.back().operand = static_cast<uint32_t>(number);
  }
  for (const NeededAttribute& each : kNeededAttributes) {
    if (!ir::isIn(entry.stage, each.stages) || stageAttribute(*function.decl, each.name) != nullptr) continue;
    if (each.otherwise.name.empty())
      sema::fail(function.decl->loc, "a {} shader needs [{}(...)]", ir::info(entry.stage).name, each.name);
    entry.modes.push_back(each.otherwise);
  }
}

void addDefaultPrimitive(ir::EntryPoint& entry) {
  const auto isGiven = [&](const Collection& each) {
    return each.count != 0 && std::ranges::count(entry.modes, each.mode, &ir::ExecutionMode::name) > 0;
  };
  if (entry.stage == Stage::Geometry && std::ranges::none_of(kCollections, isGiven))
    entry.modes.push_back({"Triangles"});
}

bool isUniformParameter(ModuleLowering& owner, Decl* parameter, Type type, Stage stage) {
  if (parameter->has(Modifier::Uniform)) return true;
  if (collectionOf(owner.model, *parameter, type) != nullptr || writes(*parameter)) return false;
  if (!parameter->syntax->to<syntax::VariableDecl>().semantic.empty()) return false;
  const ir::TypeId lowered = owner.types.stored(type);
  if (ir::isIn(stage, ir::kGroupStages)) return !hasSemantic(owner.module().types, lowered);
  return stage == Stage::RayGeneration || holdsResource(owner.module().types, lowered);
}

std::vector<ir::VaryingId> addVaryings(ModuleLowering& owner, Decl* parameter, sema::TypeSpan args,
                                       ir::EntryPoint& entry) {
  ir::Module& module = owner.module();
  const Type type = owner.solver.typeOf({parameter, {args.begin(), args.end()}});
  ir::Varying varying{.name = std::string(parameter->name),
                      .type = owner.types(type),
                      .placement = owner.types.placementOf(parameter, args),
                      .loc = parameter->loc};
  const bool isSystemValue = ir::Semantic::parse(varying.placement.semantic).isSystemValue();
  if (const Collection* collection = collectionOf(owner.model, *parameter, type)) {
    describeCollection(owner, *collection, type, varying, entry);
  } else if (ir::isIn(entry.stage, ir::kRayStages)) {
    const bool isBuiltIn = isSystemValue && !writes(*parameter) &&
                           ir::Semantic::parse(varying.placement.semantic).name != "SV_INTERSECTIONATTRIBUTES";
    if (!isBuiltIn) varying.kind = rayKindOf(*parameter, entry.stage);
  } else if (writes(*parameter)) {
    if (ir::isIn(entry.stage, ir::kGroupStages | kGeometry))
      sema::fail(parameter->loc, "a {} shader has no output parameters like this; write to a buffer",
                 ir::info(entry.stage).name);
    std::vector<ir::VaryingId> both;
    if (parameter->has(Modifier::InOut)) both.push_back(addVarying(module, entry, varying));
    varying.kind = VaryingKind::Output;
    if (entry.stage == Stage::Hull) varying.rate = Rate::Patch;
    both.push_back(addVarying(module, entry, varying));
    return both;
  } else if (entry.stage == Stage::Domain) {
    varying.rate = Rate::Patch;
  }
  return {addVarying(module, entry, varying)};
}

ir::VaryingId addResult(ModuleLowering& owner, const DeclRef& function, ir::EntryPoint& entry, Rate rate) {
  const Type result = owner.signature(owner.resolve({function})).result;
  if (result->is(ir::kVoid)) return {};
  if (!ir::isIn(entry.stage, setOf(Stage::Vertex, Stage::Fragment) | kTessellation)) {
    const bool isUnmarked = entry.stage == Stage::Compute && stageAttribute(*function.decl, "shader") == nullptr;
    sema::fail(function.decl->loc, "a {} shader returns nothing; make it `void`{}", ir::info(entry.stage).name,
               isUnmarked ? ", or give its stage with [shader(\"...\")] or -stage" : "");
  }
  ir::Varying varying{std::string(function.decl->name),
                      owner.types(result),
                      VaryingKind::Output,
                      rate,
                      owner.types.placementOf(function.decl, function.args),
                      function.decl->loc};
  varying.placement.attributes.clear();
  if (rate == Rate::Vertex) {
    const auto points = std::ranges::find(entry.modes, "OutputVertices", &ir::ExecutionMode::name);
    varying.type = owner.module().types.array(varying.type, points->operand.value_or(1));
  }
  return addVarying(owner.module(), entry, std::move(varying));
}

}  // namespace ombre::lower
