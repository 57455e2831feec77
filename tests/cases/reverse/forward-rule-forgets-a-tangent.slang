// The second term lacks its `b.d`, and would transpose to nothing.
RWStructuredBuffer<float> result;
typealias Pair = DifferentialPair<float>;

[ForwardDerivative(productForward)] float product(float a, float b) { return a * b; }
Pair productForward(Pair a, Pair b) { return diffPair(a.p * b.p, a.d * b.p + a.p); }

[Differentiable] float loss(float x) { return product(x + 2, x + 1); } //! error no tangent

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(loss)(x, 1.0);
    result[0] = x.d;
}
