// Trajectory optimisation: 200 steps of a spinning ball with drag on rolling ground, with gradients for its throw.
//! groups 32
//! buffer throws uniform 16384 0.2 1
//! buffer grads zeros 16384
//! buffer losses zeros 2048
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float4> throws; // Velocity and stiffness, then spin and drag.
[[vk::binding(1)]] RWStructuredBuffer<float4> grads;
[[vk::binding(2)]] RWStructuredBuffer<float> losses;

static const int kSteps = 200;
static const float kStep = 0.01;

[Differentiable]
float loss(float4 launch, float4 air)
{
    float3 position = float3(0, 0.5, 0);
    float3 velocity = 3 * launch.xyz;
    [MaxIters(kSteps)]
    for (int i = 0; i < kSteps; i++)
    {
        float3 force = float3(0, -9.8, 0) + 0.3 * cross(air.xyz, velocity) - 0.1 * air.w * length(velocity) * velocity;
        float depth = 0.1 * sin(position.x) - position.y;
        if (depth > 0)
        {
            float3 normal = normalize(float3(-0.1 * cos(position.x), 1, 0));
            force += depth * (200 * launch.w * normal - 10 * velocity);
        }
        velocity += kStep * force;
        position += kStep * velocity;
    }
    return distance(position, float3(3, 0, 2));
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(throws[2 * id.x], throws[2 * id.x + 1]); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var launch = diffPair(throws[2 * id.x]);
    var air = diffPair(throws[2 * id.x + 1]);
    bwd_diff(loss)(launch, air, 1.0);
    grads[2 * id.x] = launch.d;
    grads[2 * id.x + 1] = air.d;
}
