// Four coupled rates, stepped as often as the host says. With 24 unknowns, the loop has to be reversed.
//! groups 2
//! buffer unknowns uniform 3072 -0.8 0.8
//! buffer grads zeros 3072
//! buffer losses zeros 128
//! push 10000
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float4> unknowns;
[[vk::binding(1)]] RWStructuredBuffer<float4> grads;
[[vk::binding(2)]] RWStructuredBuffer<float> losses;

// Four rows of couplings, the drive, and the first state.
typealias Model = float4[6];

[Differentiable]
float settle(Model model, int steps)
{
    let couplings = float4x4(model[0], model[1], model[2], model[3]);
    float4 state = model[5];
    for (int i = 0; i < steps; i++)
        state += 2.0 / steps * (sin(mul(couplings, state) + model[4]) - state);
    return dot(state, state);
}

Model modelAt(uint i)
{
    Model model;
    for (int row = 0; row < 6; row++)
        model[row] = unknowns[6 * i + row];
    return model;
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID, uniform int steps) { losses[id.x] = settle(modelAt(id.x), steps); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID, uniform int steps)
{
    var model = diffPair(modelAt(id.x));
    bwd_diff(settle)(model, steps, 1.0);
    for (int row = 0; row < 6; row++)
        grads[6 * id.x + row] = model.d[row];
}

[shader("compute")] [numthreads(64, 1, 1)]
void reference(uint3 id: SV_DispatchThreadID, uniform int steps)
{
    for (int i = 0; i < 24; i++)
    {
        Model direction = {};
        direction[i / 4][i % 4] = 1;
        grads[6 * id.x + i / 4][i % 4] = fwd_diff(settle)(diffPair(modelAt(id.x), direction), steps).d;
    }
}
