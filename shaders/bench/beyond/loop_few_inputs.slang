// A driven pendulum, stepped as often as the host says, with two unknowns.
//! groups 4
//! buffer unknowns uniform 512 0.3 0.9
//! buffer grads zeros 512
//! buffer angles zeros 256
//! push 10000
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float2> unknowns;
[[vk::binding(1)]] RWStructuredBuffer<float2> grads;
[[vk::binding(2)]] RWStructuredBuffer<float> angles;

[Differentiable]
float swing(float2 unknown, int steps)
{
    float dt = 5.0 / steps;
    float angle = 1;
    float speed = 0;
    for (int i = 0; i < steps; i++)
    {
        speed += dt * (0.3 - 4 * unknown.x * sin(angle) - unknown.y * speed);
        angle += dt * speed;
    }
    return angle;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID, uniform int steps) { angles[id.x] = swing(unknowns[id.x], steps); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID, uniform int steps)
{
    var unknown = diffPair(unknowns[id.x]);
    bwd_diff(swing)(unknown, steps, 1.0);
    grads[id.x] = unknown.d;
}

[shader("compute")] [numthreads(64, 1, 1)]
void reference(uint3 id: SV_DispatchThreadID, uniform int steps)
{
    for (int c = 0; c < 2; c++)
        grads[id.x][c] = fwd_diff(swing)(diffPair(unknowns[id.x], float2(c == 0, c == 1)), steps).d;
}
