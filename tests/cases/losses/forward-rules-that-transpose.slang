// A tangent may start as zero, or come from memory. The slope is 2x + 3 + 0, at x = 1.
//! buffer weights = 3 7
//! buffer result = 1 2
//! expect result = 5 2
StructuredBuffer<float> weights;
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;

[ForwardDerivative(powerForward)] float power(float x, int n) { return pow(x, n); }
Pair powerForward(Pair x, int n)
{
    float value = 1, tangent = 0;
    for (int i = 0; i < n; i++)
    {
        tangent = tangent * x.p + value * x.d;
        value *= x.p;
    }
    return diffPair(value, tangent);
}

[ForwardDerivative(weightedForward)] float weighted(float x) { return weights[0] * x; }
Pair weightedForward(Pair x) { return diffPair(weights[0] * x.p, weights[0] * x.d + x.p * weights[1]); }

[ForwardDerivative(flatForward)] float flat(float x) { return floor(x); }
Pair flatForward(Pair x) { return diffPair(floor(x.p), 0.0); }

[Differentiable] float loss(float x, int n) { return power(x, n) + weighted(x) + flat(x); }

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(loss)(x, int(result[1]), 1.0);
    result[0] = x.d;
}
