// The kernels of sequences.py, which has each of them in PyTorch too.
import ombre;

[Differentiable] float blend(float x, float y) { return x * y / (1 + y * y) + x / 2; }
[Differentiable] float spread(float4 v, float k) { return dot(v, v.yzwx) / 4 * k; }
[Differentiable] float weigh(DiffBuffer<float> table, float x) { return table[0] * x + table[3] * table[1]; }

[BackwardDerivative(halveBackward)] float halve(float x) { return x / 2; }
void halveBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d * x.p); }
[Differentiable] float ruled(float x, float y) { return halve(x) * y; }

uniform float4 tint;
[Differentiable] float tinted(float x, StructuredBuffer<float> plain) { return x * x * tint.y * plain[2]; }

[Differentiable] float noisy(float x, RWStructuredBuffer<uint> state, uint i)
{
    state[i] = (state[i] * 5 + 3) % 16;
    return x * x * state[i] / 16;
}

[Differentiable] void step(float by, RWDiffBuffer<float> values, uint i) { values[i] = blend(values[i], by); }
[Differentiable] void fill(DiffBuffer<float> from, RWDiffBuffer<float> into, uint i) { into[i] = from[i + 1] * from[0]; }

[Differentiable] float exchange(RWDiffBuffer<float> a, RWDiffBuffer<float> b, uint i)
{
    let old = a[i];
    a[i] = b[i] * old;
    b[i] = old / 2;
    return old * old;
}

groupshared float tile[4];

[Differentiable] [shader("compute")] [numthreads(4, 1, 1)]
void mirror(uint i : SV_GroupIndex, DiffBuffer<float> by, RWDiffBuffer<float> values)
{
    tile[i] = values[i];
    GroupMemoryBarrierWithGroupSync();
    values[i] = tile[3 - i] * by[i];
}
