// A straight-through rule has to hand on `x.d`, and not its slope of 1.
RWStructuredBuffer<float> result;

[ForwardDerivative(steppedForward)] float stepped(float x) { return round(x); }
DifferentialPair<float> steppedForward(DifferentialPair<float> x) { return diffPair(round(x.p), 1.0); }

[Differentiable] float loss(float x) { return stepped(x); } //! error no tangent

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(loss)(x, 1.0);
    result[0] = x.d;
}
