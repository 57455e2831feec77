// Flat Gaussian splats: depth-distortion and normal regularisers of a ray through a tile's oriented discs.
//! groups 48
//! buffer surfels uniform 23040 0.05 0.95
//! buffer grads zeros 23040
//! buffer penalties zeros 3072
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> surfels;
[[vk::binding(1)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(2)]] RWStructuredBuffer<float> penalties;

static const int kPerTile = 48;

[BackwardDerivative(loadBackward)]
vector<float, N> load<let N : int>(uint at)
{
    vector<float, N> v;
    [ForceUnroll]
    for (int k = 0; k < N; k++)
        v[k] = surfels[at + k];
    return v;
}

void loadBackward<let N : int>(uint at, vector<float, N> d)
{
    [ForceUnroll]
    for (int k = 0; k < N; k++)
        grads[at + k].add(d[k]);
}

struct Hit : IDifferentiable
{
    float3 normal;
    float depth;
    float alpha;
}

[Differentiable]
float3 rotate(float4 q, float3 v) { return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

[Differentiable]
Hit intersect(uint surfel, no_diff float3 ray)
{
    Hit hit = { float3(0), 0, 0 };
    float4 placement = load<4>(10 * surfel);
    float3 center = placement.xyz + float3(-0.5, -0.5, 2 + 0.05 * (surfel % kPerTile));
    float4 q = normalize(load<4>(10 * surfel + 4) - float4(0.5, 0.5, 0.5, -0.3));
    float3 normal = rotate(q, float3(0, 0, 1));
    float facing = dot(normal, ray);
    if (abs(facing) < 0.1)
        return hit;
    hit.depth = dot(normal, center) / facing;
    float3 local = rotate(float4(-q.xyz, q.w), hit.depth * ray - center);
    float2 uv = local.xy * exp(2.2 - load<2>(10 * surfel + 8));
    if (dot(uv, uv) > 9)
        return hit;
    hit.normal = facing > 0 ? -normal : normal;
    hit.alpha = min(0.99, exp(-0.5 * dot(uv, uv)) / (1 + exp(3 - 5 * placement.w)));
    return hit;
}

[Differentiable]
float penalty(uint tile, no_diff float3 ray)
{
    float transmittance = 1;
    float distortion = 0;
    float3 moments = 0;
    float3 normal = 0;
    [MaxIters(kPerTile)]
    for (int i = 0; i < kPerTile; i++)
    {
        Hit hit = intersect(tile * kPerTile + i, ray);
        if (hit.alpha == 0)
            continue;
        float share = hit.alpha * transmittance;
        float z = hit.depth - 3;
        distortion += share * (z * z * moments.x - 2 * z * moments.y + moments.z);
        moments += share * float3(1, z, z * z);
        normal += share * hit.normal;
        transmittance *= 1 - hit.alpha;
        if (transmittance < 0.01)
            break;
    }
    return distortion + 0.05 * (moments.x + dot(normal, ray));
}

float3 rayAt(uint i) { return normalize(float3(float2(i % 8, i / 8 % 8) - 3.5, 24)); }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID, uint3 tile: SV_GroupID) { penalties[id.x] = penalty(tile.x, rayAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID, uint3 tile: SV_GroupID) { bwd_diff(penalty)(tile.x, rayAt(id.x), 1.0); }
