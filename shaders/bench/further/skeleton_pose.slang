// Motion capture: forward kinematics down a tree of twelve joints, then 16 markers skinned to two bones each.
//! groups 64
//! buffer angles uniform 147456 -0.7 0.7
//! buffer markers uniform 64 0.1 0.9
//! buffer grads zeros 147456
//! buffer losses zeros 4096
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> angles;
[[vk::binding(1)]] StructuredBuffer<float4> markers;
[[vk::binding(2)]] RWStructuredBuffer<float> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int kJoints = 12;
static const int kMarkers = 16;
static const int kParent[kJoints] = { 0, 0, 1, 2, 2, 4, 2, 6, 0, 8, 0, 10 };

struct Pose : IDifferentiable
{
    float3 euler[kJoints];
}

struct Transform : IDifferentiable
{
    float3x3 rotation;
    float3 origin;

    [Differentiable]
    float3 apply(float3 p) { return mul(rotation, p) + origin; }
}

[Differentiable]
float3x3 rotationOf(float3 euler)
{
    float3 s = sin(euler);
    float3 c = cos(euler);
    let x = float3x3(1, 0, 0, 0, c.x, -s.x, 0, s.x, c.x);
    let y = float3x3(c.y, 0, s.y, 0, 1, 0, -s.y, 0, c.y);
    let z = float3x3(c.z, -s.z, 0, s.z, c.z, 0, 0, 0, 1);
    return mul(z, mul(y, x));
}

[Differentiable]
float loss(Pose pose)
{
    Transform world[kJoints];
    world[0] = { rotationOf(pose.euler[0]), float3(0) };
    [MaxIters(kJoints)]
    for (int joint = 1; joint < kJoints; joint++)
    {
        let parent = world[kParent[joint]];
        world[joint].rotation = mul(parent.rotation, rotationOf(pose.euler[joint]));
        world[joint].origin = parent.apply(float3(0.1 * (joint % 3 - 1), 0.3, 0));
    }
    float total = 0;
    [MaxIters(kMarkers)]
    for (int i = 0; i < kMarkers; i++)
    {
        float4 marker = markers[i];
        int bone = 1 + i % (kJoints - 1);
        float3 error = lerp(world[kParent[bone]].apply(marker.xyz), world[bone].apply(marker.xyz), marker.w) - marker.zxy;
        total += sqrt(dot(error, error) + 0.01);
    }
    return total;
}

Pose poseAt(uint frame)
{
    Pose pose;
    for (int i = 0; i < 3 * kJoints; i++)
        pose.euler[i / 3][i % 3] = angles[3 * kJoints * frame + i];
    return pose;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(poseAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var pose = diffPair(poseAt(id.x));
    bwd_diff(loss)(pose, 1.0);
    for (int i = 0; i < 3 * kJoints; i++)
        grads[3 * kJoints * id.x + i] = pose.d.euler[i / 3][i % 3];
}
