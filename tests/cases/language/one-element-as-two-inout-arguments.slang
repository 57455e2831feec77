// As in slangc, the arguments are copied in and then out in order, so the last one wins.
//! buffer o = 1 0 0 0
//! expect o = 1 3 3 3
RWStructuredBuffer<float> o;
[BackwardDerivative(scaleBackward)] void scale(inout float a, inout float b) { a *= 2; b *= 3; }
void scaleBackward(inout DifferentialPair<float> a, inout DifferentialPair<float> b)
{
    a = diffPair(a.p, 2 * a.d);
    b = diffPair(b.p, 3 * b.d);
}
[Differentiable] float f(float x)
{
    float v[3] = { x, x, x };
    scale(v[int(x)], v[1]);
    return v[1];
}
[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(o[0]);
    o[1] = f(x.p);
    o[2] = fwd_diff(f)(diffPair(x.p, 1.0)).d;
    bwd_diff(f)(x, 1.0);
    o[3] = x.d;
}
