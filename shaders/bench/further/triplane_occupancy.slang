// Shape fitting: features from three bilinear planes, multiplied and decoded to occupancy, under a cross-entropy loss.
//! groups 256
//! buffer parameters uniform 49201 -1 1
//! buffer points uniform 49152 -1.05 1.05
//! buffer grads zeros 49201
//! buffer result zeros 16384
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> parameters;
[[vk::binding(1)]] StructuredBuffer<float> points;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> result;

static const int kSide = 64;
static const int kHidden = 8;
static const int kDecoder = 3 * 4 * kSide * kSide;

[BackwardDerivative(scalarBackward)]
float scalar(int at) { return parameters[at]; }

void scalarBackward(int at, float d)
{
    if (d != 0)
        grads[at].add(d);
}

[Differentiable]
float4 quad(int at) { return float4(scalar(at), scalar(at + 1), scalar(at + 2), scalar(at + 3)); }

struct Plane
{
    int index;

    [Differentiable]
    float4 texel(int2 c)
    {
        c = clamp(c, 0, kSide - 1);
        return quad(4 * ((index * kSide + c.y) * kSide + c.x));
    }

    [Differentiable]
    float4 sample(no_diff float2 p)
    {
        float2 grid = (0.5 * p + 0.5) * kSide - 0.5;
        int2 c = int2(floor(grid));
        float2 f = frac(grid);
        return lerp(lerp(texel(c), texel(c + int2(1, 0)), f.x), lerp(texel(c + int2(0, 1)), texel(c + 1), f.x), f.y);
    }
}

[Differentiable]
float occupancy(no_diff float3 p)
{
    if (any(abs(p) > 1))
        return 0;
    float4 features = 1;
    float3 axes = p;
    [ForceUnroll]
    for (int k = 0; k < 3; k++)
    {
        Plane plane = { k };
        features *= 1 + plane.sample(axes.xy);
        axes = axes.yzx;
    }
    float logit = scalar(kDecoder + 6 * kHidden);
    [MaxIters(kHidden)]
    for (int unit = 0; unit < kHidden; unit++)
    {
        int at = kDecoder + 6 * unit;
        logit += scalar(at + 5) * max(dot(quad(at), features) + scalar(at + 4), 0.0);
    }
    return 1 / (1 + exp(-clamp(logit, -6.0, 6.0)));
}

float3 pointAt(uint i) { return float3(points[3 * i], points[3 * i + 1], points[3 * i + 2]); }

bool insideTorus(float3 p) { return length(float2(length(p.xz) - 0.6, p.y)) < 0.3; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { result[id.x] = occupancy(pointAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    float3 p = pointAt(id.x);
    float predicted = clamp(occupancy(p), 1e-4, 1 - 1e-4);
    bwd_diff(occupancy)(p, insideTorus(p) ? -1 / predicted : 1 / (1 - predicted));
}
