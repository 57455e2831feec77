// The result is a^8. Each step overwrites what the one before it read.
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
    var from = RWDiffBuffer<float>(a, da);
    var to = RWDiffBuffer<float>(b, db);
    [MaxIters(4)] for (uint t = 0; t < steps; t++)
    {
        to[0] = from[0] * from[0];
        let was = from; from = to; to = was;
    }
    return from[0] * from[0];
}
[shader("compute")] [numthreads(1, 1, 1)] void computeMain(uniform uint steps) { o[0] = value_and_bwd_diff(simulate)(steps, 1.0); }
