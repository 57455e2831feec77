// Neither rule has a term for the weight, also where its derivative is asked for directly and `x.d` is zero.
import ombre;
DiffBuffer<float> weights;
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;

[BackwardDerivative(scaledBackward)] float scaled(float x) { return weights[0] * x; }
void scaledBackward(inout Pair x, float d) { x = diffPair(x.p, weights[0] * d); }

[ForwardDerivative(gainedForward)] float gained(float x) { return weights[1] * x; }
Pair gainedForward(Pair x) { return diffPair(weights[1] * x.p, weights[1] * x.d); } //! error gives no gradient

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(3.0);
    result[0] = fwd_diff(gained)(x).d;
    bwd_diff(scaled)(x, 1); //! error gives no gradient
}
