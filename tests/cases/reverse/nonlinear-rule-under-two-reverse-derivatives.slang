// Replaying a call would share its adjoint between two runs of the rule. This one clips it, so the loop needs a bound.
//! error cannot be replayed
RWStructuredBuffer<float> result;

[Differentiable] [BackwardDerivative(squareBack)]
float square(float x) { return x * x; }
[Differentiable]
void squareBack(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 2 * x.p * min(d, 10)); }

[Differentiable]
float tower(float x, int floors)
{
    for (int i = 0; i < floors; i++)
        x = square(x);
    return x;
}

[Differentiable]
float slope(float x, int floors)
{
    var pair = diffPair(x);
    bwd_diff(tower)(pair, floors, 1.0);
    return pair.d;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(slope)(x, int(result[1]), 1.0);
    result[0] = x.d;
}
