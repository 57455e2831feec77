// The bodies have no slope, or none for these outputs, and the rules that have one are never asked. slangc gives zero.
//! buffer result = 3 0
//! buffer scratch zeros 1
//! expect result = 3 2
RWStructuredBuffer<float> result;
RWByteAddressBuffer scratch;
struct Plain { float value; }

[BackwardDerivative(throughBackward)] float through(float x) { return round(x); }
void throughBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d); }
void quantise(float x, out float y) { y = through(x); }

[Differentiable] float smooth(float x) { return x; }
[PrimalSubstitute(smooth)] float stepped(float x) { return floor(x); }
void snap(float x, out float y) { y = stepped(x); }

[BackwardDerivative(throughBackward)] float alsoBoxes(float x, out Plain box) { box.value = x; return x; }

[Differentiable] float f(float x)
{
    float rounded, floored, compared;
    quantise(x, rounded); //! warning `quantise` is not differentiable
    snap(x + 1, floored); //! warning `snap` is not differentiable
    quantise(x + 2, compared);
    Plain box;
    let same = alsoBoxes(x + 3, box); //! warning has none for all that its body writes
    scratch.InterlockedAddF32(0, x + 4); //! warning is not differentiable
    return rounded + floored + box.value + scratch.Load<float>(0) + same + (compared > 0 ? x : 0);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(f)(x, 1);
    result[1] = x.d;
}
