// The loop carries nothing, but its rules do, so it is swept from last to first.
//! buffer state = 1 0 0 0 0
//! buffer adjoints = 0 0 0 0 1
//! set steps = 4
//! expect adjoints = 16 8 4 2 1
RWStructuredBuffer<float> state, adjoints;
[BackwardDerivative(loadBackward)] float load(uint i) { return state[i]; }
void loadBackward(uint i, float d) { InterlockedAdd(adjoints[i], d); }
[BackwardDerivative(storeBackward)] void store(uint i, float v) { state[i] = v; }
void storeBackward(uint i, inout DifferentialPair<float> v) { v = diffPair(v.p, adjoints[i]); }
[Differentiable] void simulate(uint steps)
{
    [MaxIters(8)] for (uint t = 0; t < steps; t++) store(t + 1, 2 * load(t));
}
[shader("compute")] [numthreads(1, 1, 1)] void computeMain(uniform uint steps) { bwd_diff(simulate)(steps); }
