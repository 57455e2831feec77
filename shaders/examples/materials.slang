// A path tracer over a textured mesh. The gradients of a path reach the texels of every bounce.
import ombre;

static const float kPi = 3.14159265;
static const int kBounces = 3;

struct Triangle
{
    float3 corners[3];
    float3 normals[3];
    float2 uvs[3];
}

struct Scene
{
    StructuredBuffer<Triangle> triangles;
    DiffTexture2D<float3> albedo;
    DiffTexture2D<float> roughness;

    /// The nearest triangle along a ray, or -1.
    int trace(float3 origin, float3 direction, out TriangleHit nearest)
    {
        int found = -1;
        nearest = { 1e9, float2(0) };
        for (int i = 0; i < triangles.getCount(); i++)
        {
            let corners = triangles[i].corners;
            let hit = intersectTriangle(origin, direction, corners[0], corners[1], corners[2]);
            let isInside = all(hit.barycentrics >= 0) && hit.barycentrics.x + hit.barycentrics.y <= 1;
            if (isInside && hit.distance > 1e-3 && hit.distance < nearest.distance)
            {
                nearest = hit;
                found = i;
            }
        }
        return found;
    }
}

float random(inout uint state)
{
    state = state * 747796405 + 2891336453;
    let word = (state >> ((state >> 28) + 4) ^ state) * 277803737;
    return (word >> 22 ^ word) / 4294967296.0;
}

/// In proportion to the cosine.
float3 randomDirection(float3 normal, inout uint state)
{
    let height = 2 * random(state) - 1;
    let angle = 2 * kPi * random(state);
    return normalize(normal + 0.999 * float3(sqrt(1 - height * height) * float2(cos(angle), sin(angle)), height));
}

/// Lambert's reflectance and GGX's, times pi.
[Differentiable]
float3 reflectance(float3 albedo, float roughness, no_diff float3 normal, no_diff float3 view, no_diff float3 light)
{
    let width = roughness * roughness;
    let cosine = dot(normal, normalize(view + light));
    let peak = width / lerp(1, width * width, cosine * cosine);
    let cosines = max(float2(dot(normal, view), dot(normal, light)), 0.01);
    let masking = lerp(cosines, 1, width / 2);
    return 0.85 * albedo + 0.15 * peak * peak / (4 * masking.x * masking.y);
}

[Differentiable]
float3 radiance(Scene scene, no_diff float3 origin, no_diff float3 direction, no_diff float3 sun, uint seed)
{
    float3 sum = 0;
    float3 throughput = 1;
    for (int bounce = 0; bounce < kBounces; bounce++)
    {
        TriangleHit hit;
        let index = no_diff scene.trace(origin, direction, hit);
        if (index < 0)
            return sum + throughput * float3(0.25, 0.3, 0.4);

        let triangle = scene.triangles[index];
        let weights = float3(1 - hit.barycentrics.x - hit.barycentrics.y, hit.barycentrics);
        let normal = normalize(mul(weights, float3x3(triangle.normals[0], triangle.normals[1], triangle.normals[2])));
        let uv = mul(weights, float3x2(triangle.uvs[0], triangle.uvs[1], triangle.uvs[2]));
        let sampler = DiffSampler(DiffFilter.Linear, DiffEdge.Repeat);
        let albedo = scene.albedo.SampleLevel(sampler, uv, 0);
        let roughness = scene.roughness.SampleLevel(sampler, uv, 0);

        origin += hit.distance * direction + 0.02 * normal;
        if (no_diff scene.trace(origin, sun, hit) < 0)
            sum += throughput * reflectance(albedo, roughness, normal, -direction, sun) * 0.8 * max(dot(normal, sun), 0);
        // Only the sun leaves highlights, which saves sampling them.
        direction = randomDirection(normal, seed);
        throughput *= 0.85 * albedo;
    }
    return sum;
}
