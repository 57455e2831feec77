// The rule is linear, though it tests its tangent. The slope of x^2 at 3 is 6.
//! buffer result = 3
//! expect result = 6
RWStructuredBuffer<float> result;

[ForwardDerivative(squareForward)]
float square(float x) { return x * x; }

DifferentialPair<float> squareForward(DifferentialPair<float> x)
{
    if (x.d == 0)
        return diffPair(x.p * x.p, 0);
    return diffPair(x.p * x.p, 2 * x.p * x.d);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(square)(x, 1.0);
    result[0] = x.d;
}
