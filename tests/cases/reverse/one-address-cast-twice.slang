// Two casts of one address are one memory, so what is read before it is overwritten must be kept.
//! buffer a = 3 5
//! buffer d = 1 1
//! push &a &d 2
//! expect d = 6 10
import ombre;
struct Args { uint64_t a, d; uint n; }
[[vk::push_constant]] ConstantBuffer<Args> args;
RWDiffBuffer<float> state() { return RWDiffBuffer<float>((float*)args.a, (float*)args.d); }
[Differentiable] void f(uint n)
{
    float s[2] = {};
    [MaxIters(2)] for (uint k = 0; k < n; k++) s[k] = state()[k] * state()[k];
    [MaxIters(2)] for (uint k = 0; k < n; k++) state()[k] = s[k];
}
[shader("compute")] [numthreads(1, 1, 1)] void computeMain() { value_and_bwd_diff(f)(args.n); }
