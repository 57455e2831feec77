// Inverse rendering: a surface lit by as many spherical Gaussians as the host says, with gradients for each of them.
//! groups 128
//! push 24 16300
//! buffer lobes uniform 168 0.1 1
//! buffer pixels uniform 131072 -1 1
//! buffer grads zeros 168
//! buffer losses zeros 16384
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> lobes;
[[vk::binding(1)]] StructuredBuffer<float4> pixels; // Normal and photograph.
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

struct Counts
{
    uint lobes;
    uint pixels;
}

[[vk::push_constant]] Counts counts;

[BackwardDerivative(scalarBackward)]
float scalar(uint at) { return lobes[at]; }

void scalarBackward(uint at, float d) { grads[at].add(d); }

[Differentiable]
float3 triple(uint at) { return float3(scalar(at), scalar(at + 1), scalar(at + 2)); }

[Differentiable]
float loss(uint pixel)
{
    float3 normal = normalize(pixels[2 * pixel].xyz);
    float3 light = 0;
    [MaxIters(64)]
    for (uint i = 0; i < counts.lobes; i++)
    {
        float sharpness = 8 * scalar(7 * i + 6);
        float joint = length(sharpness * normalize(triple(7 * i) - 0.5) + 2.133 * normal);
        light += triple(7 * i + 3) * exp(joint - sharpness - 2.133) * (1 - exp(-2 * joint)) / joint;
    }
    float3 error = pow(light / (1 + light), 0.4545) - abs(pixels[2 * pixel + 1].rgb);
    return dot(error, error);
}

[shader("compute")] [numthreads(128, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    if (id.x < counts.pixels)
        losses[id.x] = loss(id.x);
}

[shader("compute")] [numthreads(128, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    if (id.x < counts.pixels)
        bwd_diff(loss)(id.x, 1.0);
}
