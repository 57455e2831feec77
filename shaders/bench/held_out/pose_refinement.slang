// Camera tracking: a point's robust reprojection error in each of twelve views, with gradients for it and for their poses.
//! groups 128
//! buffer poses uniform 84 -0.3 0.3
//! buffer points uniform 32768 -1 1
//! buffer sightings uniform 196608 -0.3 0.3
//! buffer poseGrads zeros 84
//! buffer pointGrads zeros 32768
//! buffer losses zeros 8192
//! compare poseGrads pointGrads
[[vk::binding(0)]] StructuredBuffer<float> poses;
[[vk::binding(1)]] StructuredBuffer<float4> points;
[[vk::binding(2)]] StructuredBuffer<float2> sightings;
[[vk::binding(3)]] RWStructuredBuffer<Atomic<float>> poseGrads;
[[vk::binding(4)]] RWStructuredBuffer<float4> pointGrads;
[[vk::binding(5)]] RWStructuredBuffer<float> losses;

static const int kViews = 12;

struct Pose : IDifferentiable
{
    float4 rotation;
    float3 translation;
}

Pose poseOf(int view)
{
    int at = 7 * view;
    return { float4(poses[at], poses[at + 1], poses[at + 2], 1 + poses[at + 3]),
             float3(poses[at + 4], poses[at + 5], 4 + poses[at + 6]) };
}

[Differentiable]
float misfit(Pose pose, float3 point, no_diff float2 seen)
{
    float4 q = normalize(pose.rotation);
    float3 p = point + 2 * cross(q.xyz, cross(q.xyz, point) + q.w * point) + pose.translation;
    float error = distance(p.xy / p.z, seen);
    return error < 0.2 ? 0.5 * error * error : 0.2 * (error - 0.1);
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    float total = 0;
    for (int view = 0; view < kViews; view++)
        total += misfit(poseOf(view), points[id.x].xyz, sightings[kViews * id.x + view]);
    losses[id.x] = total;
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    float3 total = 0;
    for (int view = 0; view < kViews; view++)
    {
        var pose = diffPair(poseOf(view));
        var point = diffPair(points[id.x].xyz);
        bwd_diff(misfit)(pose, point, sightings[kViews * id.x + view], 1.0);
        total += point.d;
        for (int k = 0; k < 4; k++)
            poseGrads[7 * view + k].add(pose.d.rotation[k]);
        for (int k = 0; k < 3; k++)
            poseGrads[7 * view + 4 + k].add(pose.d.translation[k]);
    }
    pointGrads[id.x] = float4(total, 0);
}
