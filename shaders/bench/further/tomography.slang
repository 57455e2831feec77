// Tomography: parallel rays sum a bilinear slice, under a loss on what reaches the detector.
//! groups 24
//! buffer slice uniform 16384 0 1
//! buffer measured uniform 3072 0.1 0.6
//! buffer grads zeros 16384
//! buffer losses zeros 3072
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> slice;
[[vk::binding(1)]] StructuredBuffer<float> measured;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int kSide = 128;

[BackwardDerivative(densityBackward)]
float density(int x, int y) { return slice[y * kSide + x]; }

void densityBackward(int x, int y, float d) { grads[y * kSide + x].add(d); }

[Differentiable]
float loss(uint ray)
{
    float angle = 0.05 + 0.13 * (ray / kSide);
    float2 along = float2(cos(angle), sin(angle));
    float2 start = 63.5 + (float(ray % kSide) - 63.5) * float2(-along.y, along.x) - 63.5 * along;
    float depth = 0;
    [MaxIters(kSide)]
    for (int i = 0; i < kSide; i++)
    {
        float2 p = start + i * along;
        if (any(p < 0) || any(p >= kSide - 1))
            continue;
        int2 c = int2(p);
        float2 f = p - c;
        depth += lerp(lerp(density(c.x, c.y), density(c.x + 1, c.y), f.x),
                      lerp(density(c.x, c.y + 1), density(c.x + 1, c.y + 1), f.x), f.y);
    }
    float error = exp(-0.02 * depth) - measured[ray];
    return error * error;
}

[shader("compute")] [numthreads(128, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(id.x); }

[shader("compute")] [numthreads(128, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(loss)(id.x, 1.0); }
