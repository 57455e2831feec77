// Material fitting: a texel's own sheen, coat and base under one light, with gradients for its twelve numbers.
//! groups 1024
//! buffer materials uniform 786432 0.1 0.9
//! buffer photo uniform 262144 0 1
//! buffer grads zeros 786432
//! buffer losses zeros 65536
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float4> materials;
[[vk::binding(1)]] StructuredBuffer<float4> photo;
[[vk::binding(2)]] RWStructuredBuffer<float4> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

struct Material : IDifferentiable
{
    float4 base;    // Colour and roughness.
    float4 sheen;   // Likewise.
    float4 surface; // Slopes, and the coat's weight and roughness.
}

[Differentiable]
float microfacets(float cosine, float roughness)
{
    float a2 = roughness * roughness;
    float t = cosine * cosine * (a2 - 1) + 1;
    return a2 / (12.566 * t * t);
}

[Differentiable]
float loss(Material m, uint texel)
{
    float3 view = normalize(float3(0.5 - float2(texel % 256, texel / 256) / 256, 1));
    float3 light = normalize(float3(0.4, 0.3, 1));
    float3 halfway = normalize(view + light);
    float3 normal = normalize(float3(m.surface.xy - 0.5, 1));
    float nh = dot(normal, halfway), nl = saturate(dot(normal, light)), nv = max(dot(normal, view), 0.01);
    float fibres = (2 + 1 / m.sheen.w) * pow(1.001 - nh * nh, 0.5 / m.sheen.w) / (25.13 * (nl + nv - nl * nv));
    float coat = m.surface.z * lerp(0.04, 1.0, pow(1 - nv, 5.0));
    float3 under = m.base.rgb / 3.1416 + 0.04 * microfacets(nh, m.base.w) + m.sheen.rgb * fibres;
    float3 error = sqrt(nl * lerp(under, microfacets(halfway.z, m.surface.w), coat) + 0.01) - photo[texel].rgb;
    return dot(error, error);
}

Material materialAt(uint i) { return { materials[3 * i], materials[3 * i + 1], materials[3 * i + 2] }; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(materialAt(id.x), id.x); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var material = diffPair(materialAt(id.x));
    bwd_diff(loss)(material, id.x, 1.0);
    grads[3 * id.x] = material.d.base;
    grads[3 * id.x + 1] = material.d.sheen;
    grads[3 * id.x + 2] = material.d.surface;
}
