#include "ir/stage.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <vector>

namespace ombre::ir {
namespace {

constexpr StageInfo kStages[] = {
    {Stage::Compute, "compute", "compute", "GLCompute"},
    {Stage::Vertex, "vertex", "vertex", "Vertex"},
    {Stage::Hull, "hull", "tesscontrol", "TessellationControl"},
    {Stage::Domain, "domain", "tesseval", "TessellationEvaluation"},
    {Stage::Geometry, "geometry", "geometry", "Geometry"},
    {Stage::Fragment, "fragment", "pixel", "Fragment"},
    {Stage::Task, "amplification", "task", "TaskEXT"},
    {Stage::Mesh, "mesh", "mesh", "MeshEXT"},
    {Stage::RayGeneration, "raygeneration", "raygeneration", "RayGenerationKHR"},
    {Stage::Intersection, "intersection", "intersection", "IntersectionKHR"},
    {Stage::AnyHit, "anyhit", "anyhit", "AnyHitKHR"},
    {Stage::ClosestHit, "closesthit", "closesthit", "ClosestHitKHR"},
    {Stage::Miss, "miss", "miss", "MissKHR"},
    {Stage::Callable, "callable", "callable", "CallableKHR"},
};

constexpr Stages kVertex = setOf(Stage::Vertex), kHull = setOf(Stage::Hull), kDomain = setOf(Stage::Domain),
                 kGeometry = setOf(Stage::Geometry), kFragment = setOf(Stage::Fragment), kTask = setOf(Stage::Task),
                 kMesh = setOf(Stage::Mesh);
constexpr Stages kReadsVertices = kHull | kDomain | kGeometry;
constexpr Stages kWritesVertices = kVertex | kReadsVertices | kMesh;
constexpr Stages kHits = setOf(Stage::Intersection, Stage::AnyHit, Stage::ClosestHit);
constexpr uint8_t kOfVertex = SystemValue::kOfVertex, kOfPatch = SystemValue::kOfPatch,
                  kDistance = kOfVertex | SystemValue::kStacks, kPosition = SystemValue::kIsPosition;

// clang-format off
constexpr SystemValue kSystemValues[] = {
  {"SV_DISPATCHTHREADID", "GlobalInvocationId", kU32, 3, kGroupStages, 0, "", 0, 0, "", "", Op::DispatchThreadId},
  {"SV_GROUPTHREADID", "LocalInvocationId", kU32, 3, kGroupStages, 0, "", 0, 0, "", "", Op::GroupThreadId},
  {"SV_GROUPID", "WorkgroupId", kU32, 3, kGroupStages, 0, "", 0, 0, "", "", Op::GroupId},
  {"SV_GROUPINDEX", "LocalInvocationIndex", kU32, 1, kGroupStages, 0, "", 0, 0, "", "", Op::GroupIndex},
  {"SV_WAVELANEINDEX", "SubgroupLocalInvocationId", kU32, 1, kAllStages, 0, "", 0, 0, "", "", Op::LaneIndex},
  {"SV_WAVELANECOUNT", "SubgroupSize", kU32, 1, kAllStages, 0, "", 0, 0, "", "", Op::LaneCount},
  {"SV_DEVICEINDEX", "DeviceIndex", kU32, 1, kAllStages, 0, "DeviceGroup"},
  {"SV_VIEWID", "ViewIndex", kU32, 1, kWritesVertices | kFragment, 0, "MultiView"},

  {"SV_VERTEXID", "VertexIndex", kU32, 1, kVertex, 0, "DrawParameters", 0, 0, "BaseVertex"},
  {"SV_INSTANCEID", "InstanceIndex", kU32, 1, kVertex, 0, "DrawParameters", 0, 0, "BaseInstance"},
  {"SV_INSTANCEID", "InstanceId", kU32, 1, kHits},
  {"SV_VULKANVERTEXID", "VertexIndex", kU32, 1, kVertex},
  {"SV_VULKANINSTANCEID", "InstanceIndex", kU32, 1, kVertex},
  {"SV_STARTVERTEXLOCATION", "BaseVertex", kU32, 1, kVertex, 0, "DrawParameters"},
  {"SV_STARTINSTANCELOCATION", "BaseInstance", kU32, 1, kVertex, 0, "DrawParameters"},
  {"SV_DRAWINDEX", "DrawIndex", kU32, 1, kVertex | kTask | kMesh, 0, "DrawParameters"},

  {"SV_POSITION", "Position", kF32, 4, kReadsVertices, kWritesVertices, "", 0, kOfVertex | kPosition},
  {"SV_POSITION", "FragCoord", kF32, 4, kFragment, 0, "", 0, kPosition},
  {"SV_POINTSIZE", "PointSize", kF32, 1, 0, kVertex | kMesh, "", 0, kOfVertex},
  {"SV_POINTSIZE", "PointSize", kF32, 1, kHull | kDomain, kHull | kDomain, "TessellationPointSize", 0, kOfVertex},
  {"SV_POINTSIZE", "PointSize", kF32, 1, kGeometry, kGeometry, "GeometryPointSize", 0, kOfVertex},
  {"SV_CLIPDISTANCE", "ClipDistance", kF32, 1, kReadsVertices | kFragment, kWritesVertices, "ClipDistance", 8, kDistance},
  {"SV_CULLDISTANCE", "CullDistance", kF32, 1, kReadsVertices | kFragment, kWritesVertices, "CullDistance", 8, kDistance},

  {"SV_OUTPUTCONTROLPOINTID", "InvocationId", kU32, 1, kHull},
  {"SV_GSINSTANCEID", "InvocationId", kU32, 1, kGeometry},
  {"SV_DOMAINLOCATION", "TessCoord", kF32, 3, kDomain},
  {"SV_TESSFACTOR", "TessLevelOuter", kF32, 1, kDomain, kHull, "", 4, kOfPatch},
  {"SV_INSIDETESSFACTOR", "TessLevelInner", kF32, 1, kDomain, kHull, "", 2, kOfPatch},

  {"SV_PRIMITIVEID", "PrimitiveId", kU32, 1, kReadsVertices | kHits, kGeometry | kMesh},
  {"SV_PRIMITIVEID", "PrimitiveId", kU32, 1, kFragment, 0, "Geometry"},
  {"SV_RENDERTARGETARRAYINDEX", "Layer", kU32, 1, 0, kGeometry | kMesh},
  {"SV_RENDERTARGETARRAYINDEX", "Layer", kU32, 1, kFragment, kVertex | kDomain, "ShaderLayer"},
  {"SV_VIEWPORTARRAYINDEX", "ViewportIndex", kU32, 1, 0, kMesh},
  {"SV_VIEWPORTARRAYINDEX", "ViewportIndex", kU32, 1, kFragment, kGeometry, "MultiViewport"},
  {"SV_VIEWPORTARRAYINDEX", "ViewportIndex", kU32, 1, 0, kVertex | kDomain, "ShaderViewportIndex"},
  {"SV_SHADINGRATE", "PrimitiveShadingRateKHR", kU32, 1, 0, kVertex | kGeometry | kMesh, "FragmentShadingRateKHR"},
  {"SV_CULLPRIMITIVE", "CullPrimitiveEXT", kBool, 1, 0, kMesh},
  // No source can spell these: they are what `indices` means for elements of one, two and three integers.
  {"indices of 1", "PrimitivePointIndicesEXT", kU32, 1, 0, kMesh},
  {"indices of 2", "PrimitiveLineIndicesEXT", kU32, 2, 0, kMesh},
  {"indices of 3", "PrimitiveTriangleIndicesEXT", kU32, 3, 0, kMesh},

  {"SV_ISFRONTFACE", "FrontFacing", kBool, 1, kFragment},
  {"SV_POINTCOORD", "PointCoord", kF32, 2, kFragment},
  {"SV_SAMPLEINDEX", "SampleId", kU32, 1, kFragment, 0, "SampleRateShading"},
  {"SV_VULKANSAMPLEPOSITION", "SamplePosition", kF32, 2, kFragment, 0, "SampleRateShading"},
  {"SV_BARYCENTRICS", "BaryCoordKHR", kF32, 3, kFragment, 0, "FragmentBarycentricKHR"},
  {"barycentrics without perspective", "BaryCoordNoPerspKHR", kF32, 3, kFragment, 0, "FragmentBarycentricKHR"},
  {"SV_SHADINGRATE", "ShadingRateKHR", kU32, 1, kFragment, 0, "FragmentShadingRateKHR"},
  {"SV_INNERCOVERAGE", "FullyCoveredEXT", kBool, 1, kFragment, 0, "FragmentFullyCoveredEXT"},
  {"SV_FRAGSIZE", "FragSizeEXT", kU32, 2, kFragment, 0, "FragmentDensityEXT"},
  {"SV_FRAGINVOCATIONCOUNT", "FragInvocationCountEXT", kU32, 1, kFragment, 0, "FragmentDensityEXT"},
  {"SV_COVERAGE", "SampleMask", kU32, 1, kFragment, kFragment, "", 1},
  {"SV_DEPTH", "FragDepth", kF32, 1, 0, kFragment},
  {"SV_DEPTHGREATEREQUAL", "FragDepth", kF32, 1, 0, kFragment, "", 0, 0, "", "DepthGreater"},
  {"SV_DEPTHLESSEQUAL", "FragDepth", kF32, 1, 0, kFragment, "", 0, 0, "", "DepthLess"},
  {"SV_STENCILREF", "FragStencilRefEXT", kU32, 1, 0, kFragment, "StencilExportEXT"},
};
// clang-format on

Stages usersOf(const SystemValue& value, Direction direction) {
  return direction == Direction::In ? value.readers : value.writers;
}

}  // namespace

const StageInfo& info(Stage stage) { return *std::ranges::find(kStages, stage, &StageInfo::stage); }

std::optional<Stage> stageNamed(std::string_view name) {
  for (const StageInfo& each : kStages)
    if (each.name == name || each.otherName == name) return each.stage;
  return std::nullopt;
}

std::string namesOf(Stages stages) {
  std::vector<std::string_view> names;
  for (const StageInfo& each : kStages)
    if (isIn(each.stage, stages)) names.push_back(each.name);
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += names[i];
  }
  return text;
}

Semantic Semantic::parse(std::string_view text) {
  const size_t digits = text.find_last_not_of("0123456789") + 1;
  Semantic semantic{std::string(text.substr(0, digits))};
  for (char& each : semantic.name) each = static_cast<char>(std::toupper(static_cast<unsigned char>(each)));
  std::from_chars(text.data() + digits, text.data() + text.size(), semantic.index);
  return semantic;
}

const SystemValue* findSystemValue(std::string_view semantic, Stage stage, Direction direction) {
  for (const SystemValue& each : kSystemValues)
    if (each.semantic == semantic && isIn(stage, usersOf(each, direction))) return &each;
  return nullptr;
}

Stages stagesWith(std::string_view semantic, Direction direction) {
  Stages stages = 0;
  for (const SystemValue& each : kSystemValues)
    if (each.semantic == semantic) stages |= usersOf(each, direction);
  return stages;
}

}  // namespace ombre::ir
