// Counts on both sides of each level of checkpoints, with a hint and without. The rule keeps the loops in reverse mode.
//! buffer input = -0.7 0.2 0 1 16 17 64 65 1024 1025 5000
//! buffer result zeros 36
// Vulkan's sines are loose, and their errors add up over so many steps.
//! tolerance 5e-3 1e-5
//! expect result = 0 0 0 0 0.001000331 0 0.001000331 0 0.0161208 -0.002734609 0.0161208 -0.002734609 0.0171447 -0.003096219 0.0171447 -0.003096219 0.07242676 -0.0434017 0.07242676 -0.0434017 0.07384534 -0.04472256 0.07384534 -0.04472256 0.08179635 -0.6802239 0.08179635 -0.6802239 0.08921692 -0.6837275 0.08921692 -0.6837275 0.5400459 -0.05532232 0.5400459 -0.05532232
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[BackwardDerivative(weightBack)]
float weight(int at, int slot) { return input[at]; }
void weightBack(int at, int slot, float d) { result[slot + at] += d; }

[Differentiable]
void advance(inout float x, inout float v, float2 w)
{
    v += 0.01 * (w.x * sin(x) - w.y * v + 0.3);
    x += 0.01 * v;
}

[Differentiable]
float unbounded(int steps, int slot)
{
    float2 w = float2(weight(0, slot), weight(1, slot));
    float x = 0.1, v = 0;
    for (int i = 0; i < steps; i++)
        advance(x, v, w);
    return x * x + v;
}

[Differentiable]
float hinted(int steps, int slot)
{
    float2 w = float2(weight(0, slot), weight(1, slot));
    float x = 0.1, v = 0;
    [MaxIters(16)]
    for (int i = 0; i < steps; i++)
        advance(x, v, w);
    return x * x + v;
}

[shader("compute")] [numthreads(9, 1, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    bwd_diff(unbounded)(int(input[2 + id.x]), 4 * id.x, 1.0);
    bwd_diff(hinted)(int(input[2 + id.x]), 4 * id.x + 2, 1.0);
}
