// In a rule, a derivative of the other mode takes the weight as a constant.
import ombre;
DiffBuffer<float> weights;
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;

[Differentiable] float layer(float x) { return weights[0] * x * x; } //! error gives no gradient

[BackwardDerivative(oneBackward)] float one(float x) { return layer(x); }
void oneBackward(inout Pair x, float d) { x = diffPair(x.p, d * fwd_diff(layer)(diffPair(x.p, 1)).d); }

[ForwardDerivative(otherForward)] float other(float x) { return layer(x); }
Pair otherForward(Pair x)
{
    var slope = diffPair(x.p);
    bwd_diff(layer)(slope, 1);
    return diffPair(layer(x.p), slope.d * x.d);
}

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0], 1);
    result[1] = fwd_diff(other)(x).d;
    bwd_diff(one)(x, 1); //! error gives no gradient
    result[2] = x.d;
}
