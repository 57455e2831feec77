// With q straight through, the slope of q(w) x² by x is 2 q(w) x. At x = 0.5 and w = 1.75 its gradient is (4, 1).
// `repeated` has y = 2, 4, 7, whose slope by w is (1.75 + 2) 1.75 + 4; it counts each rounding once.
// The third derivative of x exp(x) is (x + 3) exp(x).
//! buffer result = 0.5 1.75 3 0 0 0 0 0 0 0 0
//! expect result = _ _ _ 4 1 4 1 14 10.5625 3 5.770524
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;

[Differentiable] void passThrough(inout Pair w, float d) { w = diffPair(w.p, d); }
[BackwardDerivative(passThrough)] float quantised(float w) { return round(w); }
[Differentiable] float nearest(float w) { return round(w); }
[BackwardDerivative(passThrough)] [PrimalSubstitute(nearest)] float substituted(float w) { return round(w); }

void unchanged(inout Pair y) {}
[BackwardDerivative(unchanged)] void quantise(inout float y)
{
    y = round(y + 0.1);
    result[9] += 1;
}

[Differentiable] void growBackward(inout Pair x, float d[2]) { x = diffPair(x.p, d[1] * exp(x.p)); }
[BackwardDerivative(growBackward)] void grow(float x, out float y[2]) { y = { 1, exp(x) }; }

[Differentiable] float field<int kind>(float x, float w)
{
    if (kind < 2) return (kind == 0 ? quantised(w) : substituted(w)) * x * x;
    float y = 1;
    for (int i = 0; i < int(result[2]) && i < 4; i++)
    {
        y *= w;
        quantise(y);
    }
    return y * x * x;
}
[Differentiable] float slope<int kind>(float x, float w) { return fwd_diff(field<kind>)(diffPair(x, 1), diffPair(w)).d; }

[Differentiable] float curve(float x)
{
    float y[2];
    grow(x, y);
    return y[0] * y[1] * x;
}
[Differentiable] float first(float x) { return fwd_diff(curve)(diffPair(x, 1)).d; }
[Differentiable] float second(float x)
{
    var pair = diffPair(x);
    bwd_diff(first)(pair, 1);
    return pair.d;
}

void report<int kind>()
{
    var x = diffPair(result[0]);
    var w = diffPair(result[1]);
    bwd_diff(slope<kind>)(x, w, 1);
    result[3 + 2 * kind] = x.d;
    result[4 + 2 * kind] = w.d;
}

[numthreads(1, 1, 1)] void computeMain()
{
    report<0>();
    report<1>();
    report<2>();
    var x = diffPair(result[0]);
    bwd_diff(second)(x, 1);
    result[10] = x.d;
}
