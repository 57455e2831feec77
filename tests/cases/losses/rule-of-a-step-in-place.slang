// Each rule wants what its function has read, and finds what that wrote in its place.
//! compiles
import ombre;
RWDiffBuffer<float> u;
RWStructuredBuffer<uint> state;

[BackwardDerivative(noisyBackward)] float noisy(float x)
{
    let draw = state[0];
    state[0] = 5 * draw + 1;
    return x * draw;
}
void noisyBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d * state[0]); } //! warning overwritten

[Differentiable] void square(uint i) { u[i] = u[i] * u[i]; } //! warning overwritten
[BackwardDerivative(stepBackward)] void step(uint i) { square(i); }
void stepBackward(uint i) { bwd_diff(square)(i); }

[Differentiable] float f(float x, uint i)
{
    step(i);
    return noisy(x);
}

[numthreads(1, 1, 1)] void computeMain(uint i : SV_DispatchThreadID)
{
    var x = diffPair(3.0);
    bwd_diff(f)(x, i, 1);
    state[1] = uint(x.d);
}
