// The 5x in the buffer is overwritten by a constant, so f is x^2 and its slope at 3 is 6, not 11.
//! groups 1
//! buffer values zeros 1
//! buffer gradients zeros 1
//! buffer result zeros 1
//! expect result = 6
import ombre;
RWDiffBuffer<float> state;
RWStructuredBuffer<float> result;
void reset() { state[0] = 0; }
[Differentiable]
float f(float x)
{
    state[0] = 5 * x;
    reset();
    return state[0] + x * x;
}
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { var x = diffPair(3.0); bwd_diff(f)(x, 1.0); result[0] = x.d; }
