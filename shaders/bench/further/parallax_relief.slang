// Material capture: a view ray sinks into a height map, is refined by secant steps and reads an albedo where it lands.
//! groups 512
//! buffer maps uniform 16384 0.1 0.9
//! buffer views uniform 65536 -0.5 0.5
//! buffer grads zeros 16384
//! buffer image zeros 32768
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> maps;
[[vk::binding(1)]] StructuredBuffer<float> views;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> image;

static const int kSide = 64;
static const int kLayers = 16;
static const int kDepthChannel = 3;
static const float3 kLuminance = float3(0.21, 0.72, 0.07);

int addressOf(int2 c, int channel) { return 4 * ((c.y & (kSide - 1)) * kSide + (c.x & (kSide - 1))) + channel; }

[BackwardDerivative(texelBackward)]
float texel(int2 c, int channel) { return maps[addressOf(c, channel)]; }

void texelBackward(int2 c, int channel, float d) { grads[addressOf(c, channel)].add(d); }

[Differentiable]
float sampleMap(float2 uv, int channel)
{
    int2 c = int2(floor(uv * kSide));
    float2 t = uv * kSide - float2(c);
    float2 f = t * t * (3 - 2 * t);
    float near = lerp(texel(c, channel), texel(c + int2(1, 0), channel), f.x);
    float far = lerp(texel(c + int2(0, 1), channel), texel(c + 1, channel), f.x);
    return lerp(near, far, f.y);
}

// How far above the relief the ray still is, once it has sunk to this depth.
[Differentiable]
float clearance(no_diff float2 uv, no_diff float2 slope, float depth)
{
    return sampleMap(uv + depth * slope, kDepthChannel) - depth;
}

[Differentiable]
float3 relief(no_diff float2 uv, no_diff float2 slope)
{
    // Each end of the bracket is a depth and the clearance there.
    float2 above = float2(0, clearance(uv, slope, 0));
    float2 below = above;
    [MaxIters(kLayers)]
    for (int layer = 1; layer <= kLayers; layer++)
    {
        float depth = float(layer) / kLayers;
        below = float2(depth, clearance(uv, slope, depth));
        if (below.y < 0)
            break;
        above = below;
    }
    float landing = below.x;
    [MaxIters(3)]
    for (int round = 0; round < 3; round++)
    {
        landing = lerp(above.x, below.x, above.y / max(above.y - below.y, 1e-5));
        float2 probe = float2(landing, clearance(uv, slope, landing));
        if (abs(probe.y) < 1e-3)
            break;
        if (probe.y > 0)
            above = probe;
        else
            below = probe;
    }
    float2 at = uv + landing * slope;
    return float3(sampleMap(at, 0), sampleMap(at, 1), sampleMap(at, 2)) * saturate(1.2 - landing);
}

float2 uvAt(uint i) { return (float2(i % 256, i / 256) + 0.5) / 256; }

float2 slopeAt(uint i) { return 0.03 * float2(views[2 * i], views[2 * i + 1]); }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { image[id.x] = dot(relief(uvAt(id.x), slopeAt(id.x)), kLuminance); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(relief)(uvAt(id.x), slopeAt(id.x), kLuminance); }
