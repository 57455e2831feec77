// The rules give slopes of 7 and 2. Forward mode has no rule, and takes the substitute's 2x.
//! buffer result zeros 2
//! expect result = 9 6
RWStructuredBuffer<float> result;

[Differentiable] float plainSquare(float x) { return x * x; }
[PrimalSubstitute(plainSquare), BackwardDerivative(seven)] float square(float x) { return detach(x * x); }
void seven(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 7 * d); }

[BackwardDerivativeOf(rcp)] void two<T : __BuiltinFloatingPointType>(inout DifferentialPair<T> x, T.Differential d)
{
    x = diffPair(x.p, T.dadd(d, d));
}

[Differentiable] float f(float x) { return square(x) + rcp(x); }

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(3.0);
    bwd_diff(f)(x, 1.0);
    result[0] = x.d;
    result[1] = fwd_diff(square)(diffPair(3.0, 1.0)).d;
}
