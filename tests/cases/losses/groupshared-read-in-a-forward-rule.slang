// A forward rule gets no tangent from the groupshared memory that it reads.
RWStructuredBuffer<float> o;
groupshared float tile[32];
[Differentiable] float body(uint i, float x) { return tile[31 - i] * x; }  //! error
[ForwardDerivative(layerForward)] float layer(uint i, float x) { return body(i, x); }
DifferentialPair<float> layerForward(uint i, DifferentialPair<float> x) { return fwd_diff(body)(i, x); }
[Differentiable] float f(uint i, float w)
{
    tile[i] = w * w;
    GroupMemoryBarrierWithGroupSync();
    float y = layer(i, 1.0);
    GroupMemoryBarrierWithGroupSync();
    return y;
}
[shader("compute")] [numthreads(32, 1, 1)] void computeMain(uint i : SV_GroupIndex)
{
    var w = diffPair(3.0);
    bwd_diff(f)(i, w, 1.0);
    float tangent = fwd_diff(f)(i, diffPair(3.0, 1.0)).d;
    if (i == 0) { o[0] = w.d; o[1] = tangent; }
}
