// Buffers and textures in variables. From 3, the steps give 3 * 10 and then 3 * 10 * 100, which the first one takes.
//! buffer counts = 2 1
//! buffer tens.values = 10
//! buffer tens.gradients zeros 1
//! buffer hundreds.values = 100
//! buffer hundreds.gradients zeros 1
//! buffer ping.values = 3
//! buffer ping.gradients = 1
//! buffer pong.values = 0
//! buffer pong.gradients = 0
//! buffer wide = 1 2 3 4 5 6 7 8
//! buffer narrow = 9 10 11 12
//! buffer results zeros 8
//! texture dark 1 1 1 1 = 0.25
//! texture light 1 1 1 1 = 0.75
//! sampler nearest nearest clamp
//! expect tens.gradients = 300
//! expect hundreds.gradients = 30
//! expect ping.gradients = 1000
//! expect results = 0.25 4 2 0  0.75 12 1 3000
import ombre;

StructuredBuffer<float> counts;
DiffBuffer<float> tens, hundreds;
RWDiffBuffer<float> ping, pong;
StructuredBuffer<float4> wide, narrow;
RWStructuredBuffer<float> results;
Texture2D<float> dark, light;
SamplerState nearest;

[Differentiable] void steps(int count)
{
    DiffBuffer<float> factors[] = { tens, hundreds };
    var from = ping;
    var into = pong;
    [MaxIters(4)] for (int i = 0; i < count; i++)
    {
        into[0] = from[0] * factors[i][0];
        let last = into;
        into = from;
        from = last;
    }
}

Texture2D<float> pick(int i)
{
    if (counts[i] > 1) return dark;
    return light;
}

[shader("compute")] [numthreads(2, 1, 1)]
void computeMain(uint i : SV_DispatchThreadID)
{
    let rows = i == 0 ? wide : narrow;
    results[4 * i] = pick(i).SampleLevel(nearest, 0.5, 0);
    results[4 * i + 1] = rows[0].w;
    results[4 * i + 2] = rows.getCount();
    if (i == 0) return;
    bwd_diff(steps)(int(counts[0]));
    steps(int(counts[0]));
    results[7] = ping[0];
}
