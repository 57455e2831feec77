// Each element of `cache` is written once, and `stacked` pops what it pushed, so their rules are right:
// 2 exp(x) + 2 exp(2x) has the slope 6 at 0.
//! buffer result zeros 1
//! expect result = 6
RWStructuredBuffer<float> result;
static float gain, cache[2], stack[2];
static uint seed = 3, top = 0;
groupshared float tile[2];

[BackwardDerivative(scaledBackward)] float scaled(float x) { return gain * x; }
void scaledBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, gain * d); } //! warning overwritten

[BackwardDerivative(tiledBackward)] float tiled(float x, uint i) { return tile[1 - i] * x; }
void tiledBackward(inout DifferentialPair<float> x, uint i, float d) { x = diffPair(x.p, tile[1 - i] * d); } //! warning overwritten

[BackwardDerivative(cachedBackward)] float cached(float x, int i) { return cache[i] = exp(x); }
void cachedBackward(inout DifferentialPair<float> x, int i, float d) { x = diffPair(x.p, cache[i] * d); }

[BackwardDerivative(stackedBackward)] float stacked(float x) { return stack[top++] = exp(x); }
void stackedBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, stack[--top] * d); }

float random() { return (seed = 5 * seed + 1) % 16; } //! warning overwritten
[BackwardDerivative(noisyBackward)] float noisy(float x) { return random() * x; }
void noisyBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, random() * d); }

void fill(uint i, float value)
{
    GroupMemoryBarrierWithGroupSync();
    tile[i] = value;
    GroupMemoryBarrierWithGroupSync();
}

[Differentiable] float stale(float x, uint i)
{
    gain = 1;
    float sum = scaled(x) + noisy(x);
    gain = 2;
    for (int k = 0; k < 100; k++)
    {
        fill(i, k);
        sum += tiled(x, i);
    }
    return sum;
}

[Differentiable] float fresh(float x)
{
    float sum = 0;
    for (int i = 0; i < 2; i++) sum += cached((i + 1) * x, i) + stacked((i + 1) * x);
    return sum;
}

[numthreads(2, 1, 1)] void computeMain(uint i : SV_GroupIndex)
{
    var x = diffPair(0.0);
    var y = x;
    bwd_diff(stale)(x, i, 1.0);
    bwd_diff(fresh)(y, 1.0);
    if (i == 0) result[0] = y.d;
}
