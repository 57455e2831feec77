// The first rule has no term for the weight. The second says that this is meant.
import ombre;
DiffBuffer<float> weights;
typealias Pair = DifferentialPair<float>;

[ForwardDerivative(scaledForward)] float scaled(float x) { return weights[0] * x; }
Pair scaledForward(Pair x) { return diffPair(weights[0] * x.p, weights[0] * x.d); } //! error gives no gradient

[ForwardDerivative(frozenForward)] float frozen(float x) { return weights[1] * x; }
Pair frozenForward(Pair x)
{
    let weight = no_diff weights[1];
    return diffPair(weight * x.p, weight * x.d);
}

[Differentiable] float f(float x) { return scaled(frozen(x)); }

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(3.0);
    bwd_diff(f)(x, 1);
}
