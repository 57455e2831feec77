// The energy of a cubic cable in 32 links: its gradient, that with its value, and its Hessian times a vector.
//! groups 512
//! buffer controls uniform 262144 0.2 0.8
//! buffer grads zeros 262144
//! buffer energies zeros 32768
//! compare grads energies
[[vk::binding(0)]] StructuredBuffer<float4> controls;
[[vk::binding(1)]] RWStructuredBuffer<float4> grads;
[[vk::binding(2)]] RWStructuredBuffer<float> energies;

static const int kLinks = 32;
static const float2x4 kDirection = float2x4(0.3, -0.1, 0.5, 0.2, -0.4, 0.6, 0.1, -0.2);

[Differentiable]
float energy(float2x4 cable)
{
    float2 last = float2(cable[0].x, cable[1].x);
    float total = 0;
    for (int i = 1; i <= kLinks; i++)
    {
        float t = float(i) / kLinks;
        float u = 1 - t;
        float2 next = mul(cable, float4(u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t)) + float2(3 * t, 0);
        float stretch = kLinks * distance(next, last) - 2;
        total += stretch * stretch + exp(-4 * next.y);
        last = next;
    }
    return log(total);
}

[Differentiable]
float2x4 slope(float2x4 cable)
{
    var pair = diffPair(cable);
    bwd_diff(energy)(pair, 1.0);
    return pair.d;
}

[Differentiable]
float slopeAlongDirection(float2x4 cable) { return fwd_diff(energy)(diffPair(cable, kDirection)).d; }

float2x4 cableAt(uint i) { return float2x4(controls[2 * i], controls[2 * i + 1]); }

void store(uint i, float2x4 result)
{
    grads[2 * i] = result[0];
    grads[2 * i + 1] = result[1];
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { store(id.x, slope(cableAt(id.x))); }

[shader("compute")] [numthreads(64, 1, 1)]
void valueAndGradient(uint3 id: SV_DispatchThreadID)
{
    var cable = diffPair(cableAt(id.x));
    energies[id.x] = value_and_bwd_diff(energy)(cable, 1.0);
    store(id.x, cable.d);
}

[shader("compute")] [numthreads(64, 1, 1)]
void valueThenGradient(uint3 id: SV_DispatchThreadID)
{
    energies[id.x] = energy(cableAt(id.x));
    store(id.x, slope(cableAt(id.x)));
}

[shader("compute")] [numthreads(64, 1, 1)]
void forwardOverBackward(uint3 id: SV_DispatchThreadID)
{
    let result = fwd_diff(slope)(diffPair(cableAt(id.x), kDirection));
    energies[id.x] = dot(result.p[0], kDirection[0]) + dot(result.p[1], kDirection[1]);
    store(id.x, result.d);
}

[shader("compute")] [numthreads(64, 1, 1)]
void backwardOverForward(uint3 id: SV_DispatchThreadID)
{
    var cable = diffPair(cableAt(id.x));
    energies[id.x] = value_and_bwd_diff(slopeAlongDirection)(cable, 1.0);
    store(id.x, cable.d);
}
