// Vector graphics: a pixel finds its distance to each of eight cubic strokes by Newton's method, and blends them.
//! groups 256
//! buffer strokes uniform 96 0.05 0.95
//! buffer upstream uniform 65536 -1 1
//! buffer grads zeros 96
//! buffer image zeros 65536
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> strokes;
[[vk::binding(1)]] StructuredBuffer<float4> upstream;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float4> image;

static const int kStrokes = 8;

[BackwardDerivative(scalarBackward)]
float scalar(int at) { return strokes[at]; }

void scalarBackward(int at, float d) { grads[at].add(d); }

struct Cubic : IDifferentiable
{
    float2 p[4];

    [Differentiable]
    float2 at(float t) { return lerp(lerp(lerp(p[0], p[1], t), lerp(p[1], p[2], t), t), lerp(lerp(p[1], p[2], t), lerp(p[2], p[3], t), t), t); }

    float2 velocity(float t) { return 3 * lerp(lerp(p[1] - p[0], p[2] - p[1], t), lerp(p[2] - p[1], p[3] - p[2], t), t); }

    float nearestTo(float2 pixel)
    {
        float t = 0.5;
        for (int step = 0; step < 5; step++)
        {
            float2 v = velocity(t);
            t = saturate(t - dot(at(t) - pixel, v) / (dot(v, v) + 1));
        }
        return t;
    }
}

[Differentiable]
float3 paint(no_diff float2 pixel)
{
    float3 color = 1;
    [MaxIters(kStrokes)]
    for (int i = 0; i < kStrokes; i++)
    {
        Cubic curve;
        [ForceUnroll]
        for (int k = 0; k < 4; k++)
            curve.p[k] = float2(scalar(12 * i + 2 * k), scalar(12 * i + 2 * k + 1));
        float gap = distance(curve.at(no_diff curve.nearestTo(pixel)), pixel) - 0.1 * scalar(12 * i + 8);
        if (gap < 0.05)
            color = lerp(color, float3(scalar(12 * i + 9), scalar(12 * i + 10), scalar(12 * i + 11)), saturate(0.5 - 10 * gap));
    }
    return color;
}

float2 pixelOf(uint i) { return float2(i % 128, i / 128) / 128; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { image[id.x] = float4(paint(pixelOf(id.x)), 1); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(paint)(pixelOf(id.x), upstream[id.x].rgb); }
