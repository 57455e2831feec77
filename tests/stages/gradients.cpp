#include <cmath>

#include "stages/shapes.h"
#include "support/device.h"

namespace ombre::test {
namespace {

/// Over the pixels, by their `uv`.
double sumOverPixels(const std::function<double(double, double)>& term) {
  double sum = 0;
  for (uint32_t i = 0; i < kSide * kSide; ++i) sum += term(middleOf(i % kSide), middleOf(i / kSide));
  return sum;
}

TEST_CASE("only the fragments that are covered and kept add gradients") {
  for (const bool hasFloatAtomics : {true, false}) {
    // The triangle's edge and the discard both cut through quads, and the loop is run again after the discard.
    Drawing drawing{.source = kCorners + R"(
      import ombre;
      [shader("vertex")] Vertex lowerLeft(uint i : SV_VertexID) {
        let uv = 0.45 * corner(i).uv;
        return {float4(2 * uv - 1, 0, 1), uv};
      }
      [vk::constant_id(0)] const int steps = 2;  // Not from a buffer, which Mesa 22 does not load for helper lanes.
      [Differentiable] float shade(no_diff float2 uv) {
        let weights = DiffBuffer<float>(values, gradients);
        float light = weights[0];
        for (int i = 0; i < steps; ++i)
          light = light * weights[1] * no_diff (levels.Sample(uv * (i + 1)).x * ddx(8 * uv.x)) + uv.x;
        if (uv.x < 0.1) discard;
        return light;
      }
      [shader("fragment")] float4 train(Vertex v) : SV_Target { bwd_diff(shade)(v.uv, 1); return 1; })",
                    .values = {2, 3}};
    drawing.options.features.floatAtomics = hasFloatAtomics;
    const Picture picture = draw(drawing);
    // The levels are 1 and 2, so the light is 2 a b^2 + 2 b u + u.
    const auto isKept = [](double u, double v) { return u + v < 0.9 && u > 0.1; };
    checkChannel(picture, 0, isKept);
    CHECK(picture.gradients[0] ==
          doctest::Approx(sumOverPixels([&](double u, double v) { return isKept(u, v) ? 18 : 0; })));
    CHECK(picture.gradients[1] ==
          doctest::Approx(sumOverPixels([&](double u, double v) { return isKept(u, v) ? 24 + 2 * u : 0; })));
  }
}

TEST_CASE("a vertex shader takes a derivative") {
  const Picture picture = draw({.source = kCorners + R"(
    [Differentiable] float height(float2 at) { return at.x * at.x + 3 * at.y; }
    [shader("vertex")] Vertex slopes(uint i : SV_VertexID) {
      var at = diffPair(corner(i).uv);
      bwd_diff(height)(at, 1);
      return {corner(i).position, at.d};
    }
    [shader("fragment")] float4 show(Vertex v) : SV_Target { return float4(v.uv, 0, 0); })"});
  checkChannel(picture, 0, [](double u, double) { return 2 * u; });
  checkChannel(picture, 1, [](double, double) { return 3; });
}

TEST_CASE("a path of ray queries is differentiated with no bound on its length") {
  if (!canDrawWith("VK_KHR_ray_query")) return;
  // The ray bounces between a mirror at z = 0 and one at z = 2.
  const std::vector<float> corners{-50, -50, 0, 100, -50, 0, -50, 100, 0, -50, -50, 2, 100, -50, 2, -50, 100, 2};
  const Kernel kernel = kernelOf(R"(
    import ombre;
    RaytracingAccelerationStructure scene;
    DiffBuffer<float> corners;
    uniform int bounces;

    [Differentiable] float3 cornerOf(uint face, uint i) {
      return float3(corners[9 * face + 3 * i], corners[9 * face + 3 * i + 1], corners[9 * face + 3 * i + 2]);
    }
    [Differentiable] float brightness(no_diff float3 start) {
      float3 origin = start, direction = float3(0.1, 0, 1);
      float left = 1;
      for (int i = 0; i < bounces; ++i) {
        RayQuery<RAY_FLAG_FORCE_NON_OPAQUE> query;
        query.TraceRayInline(scene, 0, 0xFF, {detach(origin), 0.01, detach(direction), 100});
        while (query.Proceed()) query.CommitNonOpaqueTriangleHit();
        if (query.CommittedStatus() == COMMITTED_NOTHING) break;
        let face = query.CommittedPrimitiveIndex();
        let hit = intersectTriangle(origin, direction, cornerOf(face, 0), cornerOf(face, 1), cornerOf(face, 2));
        origin += hit.distance * direction;
        direction.z = -direction.z;
        left *= 1 / (1 + 0.01 * hit.distance);
      }
      return left;
    }
    [shader("compute")] [numthreads(1, 1, 1)] void trace() { bwd_diff(brightness)(float3(0, 0, 1), 1); })");
  constexpr int kBounces = 101;
  const Buffer gradients(device(), corners.size() * sizeof(float));
  Arguments arguments(kernel);
  arguments.set("scene", AccelerationStructure(device(), corners)).set("bounces", kBounces);
  arguments.set("corners.values", Buffer(device(), corners)).set("corners.gradients", gradients);
  Batch(device()).dispatch(arguments, {}).submit();
  // Raising the upper mirror lengthens every flight as much, and raising the lower one shortens all but the first.
  const std::vector<float> slopes = gradients.read<float>();
  const double left = 1 / (1.01 * std::pow(1.02, kBounces - 1));
  const double later = -left * 0.01 * (kBounces - 1) / 1.02;
  CHECK(slopes[2] + slopes[5] + slopes[8] == doctest::Approx(-later).epsilon(1e-3).scale(0));
  CHECK(slopes[11] + slopes[14] + slopes[17] == doctest::Approx(later - left * 0.01 / 1.01).epsilon(1e-3).scale(0));
}

}  // namespace
}  // namespace ombre::test
