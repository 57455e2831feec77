// The result is a^8. Each step overwrites what the one before it read, and the first read names the pointer itself.
//! buffer a = 2
//! buffer b = 0
//! buffer da = 0
//! buffer db = 0
//! buffer o = 0
//! set steps = 2
//! expect da = 1024
import ombre;
uniform float* a; uniform float* b; uniform float* da; uniform float* db;
RWStructuredBuffer<float> o;

[Differentiable] float simulate(uint steps)
{
    float* values[2] = { a, b };
    float* gradients[2] = { da, db };
    var x = RWDiffBuffer<float>(a, da)[0];
    x *= x;
    [MaxIters(4)] for (uint t = 1; t <= steps; t++)
    {
        let buffer = RWDiffBuffer<float>(values[t % 2], gradients[t % 2]);
        buffer[0] = x;
        x = buffer[0] * buffer[0];
    }
    return x;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain(uniform uint steps) { o[0] = value_and_bwd_diff(simulate)(steps, 1.0); }
