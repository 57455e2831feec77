// Parameter estimation: 100 Runge-Kutta steps of four competing species, with 24 unknowns and a generic integrator.
//! groups 64
//! buffer unknowns uniform 98304 0.1 0.9
//! buffer grads zeros 98304
//! buffer losses zeros 4096
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float4> unknowns;
[[vk::binding(1)]] RWStructuredBuffer<float4> grads;
[[vk::binding(2)]] RWStructuredBuffer<float> losses;

static const int kSteps = 100;
static const float kDt = 0.05;

interface ISystem : IDifferentiable
{
    [Differentiable]
    float4 rate(float4 state);
}

struct Competition : ISystem
{
    float4 growth;
    float4x4 rivalry;

    [Differentiable]
    float4 rate(float4 population) { return growth * population * (1 - mul(rivalry, population)); }
}

[Differentiable]
float4 rungeKutta<S : ISystem>(S system, float4 y)
{
    float4 k1 = system.rate(y);
    float4 k2 = system.rate(y + 0.5 * kDt * k1);
    float4 k3 = system.rate(y + 0.5 * kDt * k2);
    float4 k4 = system.rate(y + kDt * k3);
    return y + kDt / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
}

[Differentiable]
float misfit(Competition model, float4 population)
{
    float total = 0;
    [MaxIters(kSteps)]
    for (int step = 1; step <= kSteps; step++)
    {
        population = rungeKutta(model, population);
        if (step % 10 == 0)
        {
            float4 error = log(population) + float4(0.5, 1, 1.5, 2) * step / kSteps;
            total += dot(error, error);
        }
    }
    return total;
}

Competition modelAt(uint at)
{
    return { unknowns[at], float4x4(unknowns[at + 1], unknowns[at + 2], unknowns[at + 3], unknowns[at + 4]) };
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = misfit(modelAt(6 * id.x), unknowns[6 * id.x + 5]); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    uint at = 6 * id.x;
    var model = diffPair(modelAt(at));
    var start = diffPair(unknowns[at + 5]);
    bwd_diff(misfit)(model, start, 1.0);
    grads[at] = model.d.growth;
    for (int row = 0; row < 4; row++)
        grads[at + 1 + row] = model.d.rivalry[row];
    grads[at + 5] = start.d;
}
