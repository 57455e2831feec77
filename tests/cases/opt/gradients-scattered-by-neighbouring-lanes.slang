// A struct's fields are one row of gradients, whether all lanes share the element, some do, or none.
//! flags -gpu-lanes 8
//! buffer values uniform 288 1 2
//! buffer gradients zeros 288
//! expect gradients = 561 1122 1683 2244 2805 3366 0 0 180 360 540 720 900 1080 0 0 170 340 510 680 850 1020 0 0
//! expect gradients = 150 300 450 600 750 900 0 0 140 280 420 560 700 840 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
//! expect gradients = 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0 100 200 300 400 500 600 0 0
import ombre;

struct Splat : IDifferentiable
{
    float3 mean;
    float weight;
    float2 scale;
}

DiffBuffer<Splat> splats;

[Differentiable]
float weigh(uint at, no_diff float by)
{
    let splat = splats[at];
    return by * (dot(splat.mean, float3(1, 2, 3)) + 4 * splat.weight + dot(splat.scale, float2(5, 6)));
}

[shader("compute")] [numthreads(34, 1, 1)]
void computeMain(uint t: SV_DispatchThreadID, uint group: SV_GroupID)
{
    bwd_diff(weigh)(group, t, 1.0);
    bwd_diff(weigh)(1 + t * t / 300, 10, 1.0);
    bwd_diff(weigh)(2 + t, 100, 1.0);
}
