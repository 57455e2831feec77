// A backward rule has no adjoint for the groupshared memory that its function reads.
groupshared float tile[2];
RWStructuredBuffer<float> o;
[BackwardDerivative(scaledBackward)] float scaled(float x, uint i)
{
    return x * tile[i];  //! error
}
void scaledBackward(inout DifferentialPair<float> x, uint i, float d) { x = diffPair(x.p, d * tile[i]); }
[Differentiable] float f(float x, uint lane)
{
    tile[lane] = x * x;
    GroupMemoryBarrierWithGroupSync();
    return scaled(x, 1 - lane);
}
[shader("compute")] [numthreads(2, 1, 1)] void computeMain(uint lane : SV_GroupIndex)
{
    var x = diffPair(o[lane]);
    bwd_diff(f)(x, lane, 1.0);
    o[lane] = x.d;
}
