// Motion capture: linear blend skinning by four of 32 bones, with gradients for the bones and the weights.
//! groups 256
//! buffer bones uniform 384 -1 1
//! buffer vertices uniform 196608 0.05 1
//! buffer counts = 32700
//! buffer boneGrads zeros 384
//! buffer weightGrads zeros 65536
//! buffer losses zeros 16384
//! compare boneGrads weightGrads
[[vk::binding(0)]] StructuredBuffer<float4> bones;
[[vk::binding(1)]] StructuredBuffer<float4> vertices; // Position, weights and target.
[[vk::binding(2)]] StructuredBuffer<float> counts;
[[vk::binding(3)]] RWStructuredBuffer<Atomic<float>> boneGrads;
[[vk::binding(4)]] RWStructuredBuffer<float4> weightGrads;
[[vk::binding(5)]] RWStructuredBuffer<float> losses;

[BackwardDerivative(boneBackward)]
float3x4 bone(uint i) { return float3x4(bones[3 * i], bones[3 * i + 1], bones[3 * i + 2]); }

void boneBackward(uint i, float3x4 d)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            boneGrads[12 * i + 4 * row + column].add(d[row][column]);
}

// Vertices that are near in the buffer mostly share their bones.
uint boneOf(uint vertex, int k) { return (vertex / 500 + k + uint(vertices[3 * vertex].w > 0.9)) % 32; }

[Differentiable]
float loss(uint vertex, float4 weights)
{
    weights /= dot(weights, 1.0);
    float3 posed = 0;
    [MaxIters(4)]
    for (int k = 0; k < 4; k++)
        posed += weights[k] * mul(bone(no_diff boneOf(vertex, k)), float4(vertices[3 * vertex].xyz, 1));
    float3 error = posed - vertices[3 * vertex + 2].xyz;
    return log(1 + dot(error, error));
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    if (id.x < uint(counts[0]) / 2)
        losses[id.x] = loss(id.x, vertices[3 * id.x + 1]);
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    if (id.x >= uint(counts[0]) / 2)
        return;
    var weights = diffPair(vertices[3 * id.x + 1]);
    bwd_diff(loss)(id.x, weights, 1.0);
    weightGrads[id.x] = weights.d;
}
