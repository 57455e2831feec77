// Lens design, in forward mode: how a ray's landing place moves with its start and colour, through twelve surfaces.
//! groups 512
//! buffer surfaces uniform 48 0.2 0.8
//! buffer jacobians zeros 196608
//! buffer landings zeros 65536
//! compare jacobians
[[vk::binding(0)]] StructuredBuffer<float4> surfaces; // Curvature, thickness, index and dispersion.
[[vk::binding(1)]] RWStructuredBuffer<float2> jacobians;
[[vk::binding(2)]] RWStructuredBuffer<float2> landings;

static const int kSurfaces = 12;

struct Ray : IDifferentiable
{
    float3 origin;
    float3 direction;
}

// The sphere passes through the origin, and has its centre on the axis.
[ForwardDifferentiable]
bool pass(inout Ray ray, float curvature, float indexRatio)
{
    float b = ray.direction.z - curvature * dot(ray.origin, ray.direction);
    float c = curvature * dot(ray.origin, ray.origin) - 2 * ray.origin.z;
    float discriminant = b * b - curvature * c;
    if (discriminant <= 0)
        return false;
    ray.origin += ray.direction * c / (b + sqrt(discriminant));
    ray.direction = refract(ray.direction, normalize(curvature * ray.origin - float3(0, 0, 1)), indexRatio);
    return ray.direction.z > 0;
}

[ForwardDifferentiable]
float2 land(float3 start)
{
    Ray ray = { float3(start.xy, -1), normalize(float3(0.05, 0.02, 1)) };
    float wavelength = start.z;
    float index = 1;
    for (int i = 0; i < kSurfaces; i++)
    {
        float4 surface = surfaces[i];
        float next = i % 2 == 1 ? 1 : 1.3 + 0.5 * surface.z + 0.01 * surface.w / (wavelength * wavelength);
        if (!pass(ray, surface.x - 0.5, index / next))
            return 0;
        ray.origin.z -= 0.3 * surface.y;
        index = next;
    }
    return ray.origin.xy + ray.direction.xy * (2 - ray.origin.z) / ray.direction.z;
}

float3 startAt(uint i) { return float3(float2(i % 64, i / 64 % 64) / 64 - 0.5, 0.4 + 0.04 * (i / 4096)); }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { landings[id.x] = land(startAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    for (int c = 0; c < 3; c++)
        jacobians[3 * id.x + c] = fwd_diff(land)(diffPair(startAt(id.x), float3(c == 0, c == 1, c == 2))).d;
}
