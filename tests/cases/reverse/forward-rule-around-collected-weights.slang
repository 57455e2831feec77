// The transpose of a forward rule cannot reach the weight, so the body is used: w x² has the gradient (12, 9).
//! buffer result = 2 3 0 0
//! expect result = 2 3 12 9
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;

[BackwardDerivative(weightBackward)] float weight() { return result[0]; }
void weightBackward(float d) { result[3] += d; }

[Differentiable] [ForwardDerivative(layerForward)] float layer(float x) { return weight() * x * x; }
Pair layerForward(Pair x) { return diffPair(layer(x.p), 2 * weight() * x.p * x.d); }

[ForwardDerivative(frozenForward)] float frozen(float x) { return no_diff weight() * 0 + x; }
Pair frozenForward(Pair x) { return x; }

[Differentiable] float f(float x) { return layer(frozen(x)); }

[shader("compute")] [numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[1]);
    bwd_diff(f)(x, 1);
    result[2] = x.d;
}
