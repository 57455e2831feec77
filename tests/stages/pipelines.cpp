#include "stages/shapes.h"

namespace ombre::test {
namespace {

const std::string kShowsUv = R"([shader("fragment")] float4 show(Vertex v) : SV_Target { return float4(v.uv, 0, 0); })";

TEST_CASE("attributes of every shape reach the fragment shader") {
  const Picture picture = draw({.source = kCorners + R"(
    struct Pair { float a; int b; }
    struct Passed { Vertex vertex; nointerpolation float2x3 wide; Pair pairs[2]; bool flag; }
    [shader("vertex")] Passed pass(float2x3 columns, row_major float2x2 rows, uint i : SV_VertexID) {
      return {corner(i), columns, {{rows[0][1], 1}, {rows[1][0], 2}}, i < 5};
    }
    [shader("fragment")] void show(Passed given, float2 pixel : SV_Position, out float4 color : SV_Target) {
      let side = uint(pixel.x) & 1;
      color = float4(given.vertex.uv.x, given.wide[side][2], given.pairs[side].a, given.pairs[1].b + float(given.flag));
    })",
                                .attributes = {1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0, 7, 8, 0, 0, 9, 10, 0, 0}});
  const auto isOdd = [](double u) { return static_cast<int>(u * kSide) % 2 == 1; };
  checkChannel(picture, 0, [](double u, double) { return u; });
  checkChannel(picture, 1, [&](double u, double) { return isOdd(u) ? 6 : 5; });
  checkChannel(picture, 2, [&](double u, double) { return isOdd(u) ? 9 : 8; });
  checkChannel(picture, 3, [](double, double) { return 3; });
}

TEST_CASE("perspective, and Direct3D's conventions for positions") {
  const Picture picture = draw({.source = kCorners + R"(
    [shader("vertex")] float4 lean(uint i : SV_VertexID, out float2 uv, out noperspective float2 flat) : SV_Position {
      uv = flat = corner(i).uv;
      return corner(i).position * (1 + uv.x);
    }
    [shader("fragment")] float4 show(float4 at : SV_Position, float2 uv, noperspective float2 flat) : SV_Target {
      return float4(flat, uv.x, at.w);
    })",
                                .options = {.invertsY = true, .invertsPositionW = true}});
  // The corner at u = 2 has w = 3, and 1 / w is linear across the picture.
  const auto w = [](double u) { return 1 / (1 - u / 2 + u / 6); };
  checkChannel(picture, 0, [](double u, double) { return u; });
  checkChannel(picture, 1, [](double, double v) { return 1 - v; });
  checkChannel(picture, 2, [&](double u, double) { return u / 3 * w(u); });
  checkChannel(picture, 3, [&](double u, double) { return w(u); });
}

TEST_CASE("clip distances of several indices share one array") {
  const Picture picture = draw({.source = kCorners + R"(
    [shader("vertex")] Vertex cut(uint i : SV_VertexID, out float far[2] : SV_ClipDistance1, out float near : SV_ClipDistance0) {
      let v = corner(i);
      near = v.uv.x - 0.25;
      far = {0.75 - v.uv.x, 0.5 - v.uv.y};
      return v;
    })" + kShowsUv});
  checkChannel(picture, 0, [](double u, double v) { return u > 0.25 && u < 0.75 && v < 0.5 ? u : 0; });
}

TEST_CASE("slopes, levels of detail and discard") {
  for (const bool demotes : {false, true}) {
    const Picture picture = draw({.source = kCovering + R"(
      [shader("fragment")] float4 show(Vertex v) : SV_Target {
        let color = float4(ddx(3 * v.uv.x), fwidth(v.uv).y, levels.Sample(2 * v.uv).x, levels.SampleBias(v.uv, 2).x);
        let across = QuadReadAcrossX(v.uv.x) - v.uv.x + QuadReadLaneAt(v.uv.x, 2) - QuadReadLaneAt(v.uv.x, 0);
        clip(0.7 - v.uv.x - v.uv.y);
        return color * float4(1, abs(across) * 8, 1, 1);
      })",
                                  .options = {.demotesToHelper = demotes}});
    // A pixel spans two texels of the first level, so plain coordinates take level 1.
    const std::array wanted{3.0 / kSide, 1.0 / kSide, 2.0, 3.0};
    for (uint32_t channel = 0; channel < wanted.size(); ++channel)
      checkChannel(picture, channel, [&](double u, double v) { return u + v < 0.7 ? wanted.at(channel) : 0; });
  }
}

TEST_CASE("an input is read away from the pixel's middle") {
  const Picture picture = draw({.source = kCovering + R"(
    [shader("fragment")] float4 show(Vertex v) : SV_Target {
      return float4(EvaluateAttributeSnapped(v.uv, int2(4, -4)), EvaluateAttributeAtCentroid(v.uv.y), 0);
    })"});
  checkChannel(picture, 0, [](double u, double) { return u + 0.25 / kSide; });
  checkChannel(picture, 1, [](double, double v) { return v - 0.25 / kSide; });
  checkChannel(picture, 2, [](double, double v) { return v; });
}

TEST_CASE("a geometry shader appends through a function") {
  const Picture picture = draw({.source = kCovering + R"(
    void emit(inout TriangleStream<Vertex> stream, Vertex v) { v.uv = v.uv.yx + 1; stream.Append(v); }
    [shader("geometry")] [maxvertexcount(3)] void swap(triangle Vertex given[3], inout TriangleStream<Vertex> stream) {
      for (int i = 2; i >= 0; --i) emit(stream, given[i]);
      stream.RestartStrip();
    })" + kShowsUv});
  checkChannel(picture, 0, [](double, double v) { return v + 1; });
}

TEST_CASE("a patch's constants reach the domain shader") {
  const Picture picture = draw({.source = kCovering + R"(
    struct Constants { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float shift; }
    Constants measure(InputPatch<Vertex, 3> given, OutputPatch<Vertex, 3> made) {
      return {{2, 2, 2}, 2, given[1].uv.x + made[2].uv.y};
    }
    [shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
    [outputcontrolpoints(3)] [patchconstantfunc("measure")]
    Vertex triple(InputPatch<Vertex, 3> given, uint i : SV_OutputControlPointID) {
      return {given[i].position, 3 * given[i].uv};
    }
    [shader("domain")] [domain("tri")]
    Vertex blend(Constants constants, const OutputPatch<Vertex, 3> patch, float3 weights : SV_DomainLocation) {
      Vertex v = {0, constants.shift};
      for (int i = 0; i < patch.Length; ++i) {
        v.position += weights[i] * patch[i].position;
        v.uv += weights[i] * patch[i].uv;
      }
      return v;
    })" + kShowsUv});
  checkChannel(picture, 0, [](double u, double) { return 3 * u + 2 + 6; });
}

TEST_CASE("a task shader's payload reaches a mesh") {
  if (!canDrawWith("VK_EXT_mesh_shader")) return;
  const Picture picture = draw({.source = kCorners + R"(
    struct Shifts { float by[2]; }
    groupshared Shifts shifts;
    [shader("amplification")] [numthreads(2, 1, 1)] void plan(uint i : SV_GroupIndex) {
      shifts.by[i] = 10 * (i + 1);
      GroupMemoryBarrierWithGroupSync();
      DispatchMesh(1, 1, 1, shifts);
    }
    [shader("mesh")] [numthreads(3, 1, 1)] [outputtopology("triangle")]
    void build(uint i : SV_GroupIndex, in payload Shifts given, out vertices Vertex made[3], OutputIndices<uint3, 1> faces) {
      SetMeshOutputCounts(3, 1);
      made[i].position = corner(i).position;
      made[i].uv = corner(i).uv + float2(given.by[0], given.by[1]);
      if (i == 0) faces[0] = uint3(0, 1, 2);
    })" + kShowsUv});
  checkChannel(picture, 0, [](double u, double) { return u + 10; });
  checkChannel(picture, 1, [](double, double v) { return v + 20; });
}

TEST_CASE("payloads pass through every ray-tracing stage") {
  if (!canDrawWith("VK_KHR_ray_tracing_pipeline")) return;
  const Picture picture = draw({.source = R"(
    struct Found { float distance; float2 where; }
    [shader("raygeneration")] void start() {
      let pixel = DispatchRaysIndex().xy;
      let uv = (pixel + 0.5) / DispatchRaysDimensions().xy;
      Found found = {};
      TraceRay(scene, RAY_FLAG_FORCE_NON_OPAQUE, 0xFF, 0, 0, 0, {float3(uv, 0), 0, float3(0, 0, 1), 10}, found);
      CallShader(0, found.distance);
      values[pixel.y * 8 + pixel.x] = found.distance + found.where.x;
    }
    [shader("anyhit")] void filter(inout Found found, BuiltInTriangleIntersectionAttributes hit) {
      if (hit.barycentrics.y > 0.25) IgnoreHit();
    }
    [shader("closesthit")] void record(inout Found found, BuiltInTriangleIntersectionAttributes hit) {
      found = {RayTCurrent(), hit.barycentrics};
    }
    [shader("miss")] void escape(inout Found found) { found.distance = -WorldRayOrigin().x; }
    [shader("callable")] void twice(inout float x) { x *= 2; })",
                                .values = std::vector<float>(kSide * kSide),
                                .triangles = {0, 0, 3, 2, 0, 3, 0, 2, 3}});
  for (uint32_t i = 0; i < picture.values.size(); ++i) {
    const double u = middleOf(i % kSide), v = middleOf(i / kSide);
    REQUIRE(picture.values[i] == doctest::Approx(v < 0.5 ? 6 + u / 2 : -2 * u));
  }
}

}  // namespace
}  // namespace ombre::test
