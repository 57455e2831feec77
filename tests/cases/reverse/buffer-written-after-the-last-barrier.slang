// The reverse sweep reads the buffer again, and no thread may overwrite it before that.
//! buffer state = 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
//! buffer o zeros 32
//! set taps = 4
//! expect o = 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4 4
globallycoherent RWStructuredBuffer<float> state;
RWStructuredBuffer<float> o;
[Differentiable] float f(uint i, uint taps, float x)
{
    float sum = 0;
    for (uint k = 0; k < taps; k++) sum += x * state[(i + 8 * k) % 32];
    AllMemoryBarrierWithGroupSync();  // Every thread has read, so the caller may write.
    return sum;
}
[shader("compute")] [numthreads(32, 1, 1)] void computeMain(uint i : SV_GroupIndex, uniform uint taps)
{
    var x = diffPair(1.0);
    bwd_diff(f)(i, taps, x, 1.0);
    state[i] = 100;
    o[i] = x.d;
}
