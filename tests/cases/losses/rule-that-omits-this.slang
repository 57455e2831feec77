struct Gain : IDifferentiable
{
    float k;
    [BackwardDerivative(backward)] float apply(float x) { return k * x; }
    [BackwardDerivative(backward), NoDiffThis] float applyFixed(float x) { return k * x; }
    void backward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, k * d); }
}

[Differentiable] float f(float x)
{
    Gain moving = { x }, fixed = { 2 };
    let meant = moving.applyFixed(x) + fixed.apply(x);
    return meant + moving.apply(x); //! warning has none for `this`
}

RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(3.0);
    bwd_diff(f)(x, 1.0);
    result[0] = x.d;
}
