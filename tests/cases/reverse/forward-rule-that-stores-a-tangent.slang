// No adjoint comes back from a plain buffer, so these rules have no transpose.
RWStructuredBuffer<float> values, tangents;
typealias Pair = DifferentialPair<float>;

[ForwardDerivative(keepForward)] void keep(float x) { values[0] = x; }
void keepForward(Pair x)
{
    values[0] = x.p;
    tangents[0] = x.d; //! error leaves a tangent
}
[ForwardDerivative(keptForward)] float kept() { return values[0]; }
Pair keptForward() { return diffPair(values[0], tangents[0]); }

[Differentiable] float twice(float x)
{
    keep(x);
    return 2 * kept();
}

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(values[1]);
    bwd_diff(twice)(x, 1);
    values[1] = x.d;
}
