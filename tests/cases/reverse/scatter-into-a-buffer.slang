// Thread t adds (x^2, x) to cells t % 2 and 2, with x = t + 1. With the seeds (10, 1), (20, 2), (100, 0) its slope is
// 2x (10 or 20) + (1 or 2) + 200x. bwd_diff leaves the values and the seeds, and the other two do the adds.
//! buffer cells.values zeros 6
//! buffer cells.gradients = 10 1 20 2 100 0
//! buffer kept.values zeros 6
//! buffer kept.gradients = 10 1 20 2 100 0
//! buffer pushed.values zeros 6
//! buffer pushed.gradients zeros 6
//! buffer total.values = 1 1 1
//! buffer total.gradients zeros 3
//! buffer result zeros 9
//! expect result = 221 482 661  221 482 661  18 70 182
//! expect cells.values = 0 0 0 0 0 0
//! expect cells.gradients = 10 1 20 2 100 0
//! expect kept.values = 10 4 4 2 14 6
//! expect pushed.values = 10 4 4 2 14 6
//! expect pushed.gradients = 8 2 4 1 12 3
//! expect total.values = 1 1 1
import ombre;
RWDiffBuffer<float2> cells;
RWDiffBuffer<float2> kept;
RWDiffBuffer<float2> pushed;
RWDiffBuffer<float> total;
RWStructuredBuffer<float> result;

[Differentiable] void addTo(RWStructuredBuffer<float2> values, float2 term)
{
    for (int i = 0; i < 2; i++) InterlockedAdd(values[2][i], term[i]);
}

[Differentiable] float scatter(RWDiffBuffer<float2> into, float x, uint t)
{
    into.add(t % 2, float2(x * x, x));
    addTo(into.values, float2(x * x, x));
    return 0;
}

// (1 + x + x^2)^2, whose slope is 2 (1 + x + x^2) (1 + 2x).
[Differentiable] float readBack(float x, uint t)
{
    total.add(t, x);
    total.add(t, x * x);
    return total[t] * total[t];
}

[shader("compute")] [numthreads(3, 1, 1)]
void computeMain(uint t : SV_GroupIndex)
{
    var x = diffPair(t + 1.0);
    bwd_diff(scatter)(cells, x, t, 0);
    result[t] = x.d;
    value_and_bwd_diff(scatter)(kept, x, t, 0);
    result[3 + t] = x.d;
    fwd_diff(scatter)(pushed, diffPair(x.p, 1), t);
    bwd_diff(readBack)(x, t, 1);
    result[6 + t] = x.d;
}
