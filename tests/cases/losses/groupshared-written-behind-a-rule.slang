// Neither kind of rule has a derivative for what its function stores in groupshared memory.
//! flags -warnings-as-errors lost-derivative
RWStructuredBuffer<float> o;
groupshared float tile[32];
[Differentiable] void body(uint i, float x) { tile[i] = x * x; }
[BackwardDerivative(putBackward)] void put(uint i, float x) { body(i, x); }
void putBackward(uint i, inout DifferentialPair<float> x) { bwd_diff(body)(i, x); }
[ForwardDerivative(put2Forward)] void put2(uint i, float x) { body(i, x); }
void put2Forward(uint i, DifferentialPair<float> x) { fwd_diff(body)(i, x); }
[Differentiable] float f(uint i, float x, bool first)
{
    if (first) put(i, x);  //! error
    else put2(i, x);  //! error
    GroupMemoryBarrierWithGroupSync();
    float y = tile[31 - i];
    GroupMemoryBarrierWithGroupSync();
    return y;
}
[shader("compute")] [numthreads(32, 1, 1)] void computeMain(uint i : SV_GroupIndex)
{
    var x = diffPair(3.0);
    bwd_diff(f)(i, x, true, 1.0);
    float tangent = fwd_diff(f)(i, diffPair(3.0, 1.0), false).d;
    if (i == 0) { o[0] = x.d; o[1] = tangent; }
}
