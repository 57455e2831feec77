// Controller tuning: 150 steps of a car with slipping tyres following a winding lane, under a loss on where it ends.
//! groups 24
//! buffer gains uniform 4 0.5 1
//! buffer episodes uniform 6144 -1 1
//! buffer grads zeros 4
//! buffer result zeros 1536
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> gains;
[[vk::binding(1)]] StructuredBuffer<float> episodes;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> result;

static const int kSteps = 150;
static const float kStep = 0.02;
static const float kAxle = 1.3;
static const float kCruise = 12;

struct Car : IDifferentiable
{
    float2 position;
    float2 velocity;
    float heading;
    float yawRate;

    [Differentiable] [mutating]
    void advance(float steering, float throttle, no_diff float grip)
    {
        float front = tyreForce(steering - (velocity.y + kAxle * yawRate) / velocity.x, grip);
        float rear = tyreForce((kAxle * yawRate - velocity.y) / velocity.x, grip);
        float2 push = float2(4 * throttle - 0.004 * velocity.x * velocity.x - front * steering, front + rear);
        velocity += kStep * (push + yawRate * float2(velocity.y, -velocity.x));
        yawRate += kStep * 0.6 * kAxle * (front - rear);
        heading += kStep * yawRate;
        float c = cos(heading);
        float s = sin(heading);
        position += kStep * mul(float2x2(c, -s, s, c), velocity);
    }
}

[Differentiable]
float tyreForce(float slip, no_diff float grip)
{
    float demand = 9 * slip;
    return grip * demand * rsqrt(1 + demand * demand);
}

[Differentiable]
float3 drive(float4 gain, no_diff float4 episode)
{
    Car car = { float2(0, 1.5 * episode.x), float2(10 + 2 * episode.y, 0), 0.1 * episode.z, 0 };
    float effort = 0;
    float offLane = 0;
    [MaxIters(kSteps)]
    for (int i = 0; i < kSteps; i++)
    {
        offLane = car.position.y - sin(0.08 * car.position.x);
        if (abs(offLane) > 2)
            break;
        float steering = clamp(-dot(gain.xyz, float3(0.1 * offLane, car.heading, 0.1 * car.yawRate)), -0.3, 0.3);
        float throttle = saturate(gain.w * (kCruise - car.velocity.x));
        car.advance(steering, throttle, 4.5 + episode.w);
        effort += kStep * (steering * steering + 0.01 * throttle * throttle);
    }
    return float3(offLane, car.velocity.x, effort);
}

float4 read4(StructuredBuffer<float> b, uint at) { return float4(b[at], b[at + 1], b[at + 2], b[at + 3]); }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    result[id.x] = dot(drive(read4(gains, 0), read4(episodes, 4 * id.x)), float3(1, 0.1, 1));
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var gain = diffPair(read4(gains, 0));
    float4 episode = read4(episodes, 4 * id.x);
    float3 miss = drive(gain.p, episode) - float3(0, kCruise, 0);
    bwd_diff(drive)(gain, episode, 2 * miss * float3(1, 0.2, 5));
    for (int k = 0; k < 4; k++)
        grads[k].add(gain.d[k]);
}
