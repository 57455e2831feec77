// Registration: each point finds its nearest of a cloud whose size the host chooses, and both are drawn together.
//! groups 64
//! push 256
//! buffer points uniform 16384 -1 1
//! buffer cloud uniform 1024 -1 1
//! buffer pointGrads zeros 16384
//! buffer cloudGrads zeros 1024
//! buffer losses zeros 4096
//! compare pointGrads cloudGrads
[[vk::binding(0)]] StructuredBuffer<float4> points;
[[vk::binding(1)]] StructuredBuffer<float4> cloud;
[[vk::binding(2)]] RWStructuredBuffer<float4> pointGrads;
[[vk::binding(3)]] RWStructuredBuffer<Atomic<float>> cloudGrads;
[[vk::binding(4)]] RWStructuredBuffer<float> losses;

[BackwardDerivative(memberBackward)]
float3 member(uint i) { return cloud[i].xyz; }

void memberBackward(uint i, float3 d)
{
    for (int axis = 0; axis < 3; axis++)
        cloudGrads[4 * i + axis].add(d[axis]);
}

[Differentiable]
float loss(float3 p, uint count)
{
    float nearest = 1e9;
    [MaxIters(256)]
    for (uint i = 0; i < count; i++)
        nearest = min(nearest, distance(p, member(i)));
    return nearest * nearest;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID, uniform uint count) { losses[id.x] = loss(points[id.x].xyz, count); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID, uniform uint count)
{
    var p = diffPair(points[id.x].xyz);
    bwd_diff(loss)(p, count, 1.0);
    pointGrads[id.x] = float4(p.d, 0);
}
