// Both elements end as constants, so f is x^2 + x and its slope at 3 is 7. The add gives 2 * 3 * x, with a slope of 6.
//! buffer values zeros 2
//! buffer gradients zeros 2
//! buffer cellValues zeros 3
//! buffer cellGradients zeros 3
//! buffer result zeros 3
//! expect result = 7 18 6
import ombre;
struct Cell : IDifferentiable { float mass; no_diff float weight; int count; }
RWStructuredBuffer<float> values, gradients;
RWDiffBuffer<Cell> cells;
RWStructuredBuffer<float> result;

[BackwardDerivative(resetBackward)] float reset(RWDiffBuffer<float> state, float x) { state[1] = 0; return x; }
void resetBackward(RWDiffBuffer<float> state, inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d); }

[Differentiable] float f(float x)
{
    let state = RWDiffBuffer<float>(values, gradients);
    state[0] = 5 * x;
    state[1] = 10 * x;
    values[0] = 0;
    let same = reset(state, x);
    return state[0] + state[1] + x * x + same;
}

[Differentiable] float added(float x)
{
    cells.add(0, { x, 2, 3 });
    return cells[0].mass * cells[0].weight * cells[0].count;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(3.0);
    bwd_diff(f)(x, 1.0);
    result[0] = x.d;
    result[1] = value_and_bwd_diff(added)(x, 1.0);
    result[2] = x.d;
}
