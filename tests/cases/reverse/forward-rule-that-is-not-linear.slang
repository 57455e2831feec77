// A rule that clips its tangent has no transpose.
RWStructuredBuffer<float> result;

[ForwardDerivative(squareForward)]
float square(float x) { return x * x; }

DifferentialPair<float> squareForward(DifferentialPair<float> x)
{
    float slope = x.d > 1 ? 1 : x.d; //! error not linear
    return diffPair(x.p * x.p, 2 * x.p * slope);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(square)(x, 1.0);
    result[0] = x.d;
}
