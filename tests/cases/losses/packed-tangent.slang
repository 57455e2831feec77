// The tangent is an integer on its way through each rule, and is no less lost afterwards.
struct Bits : IDifferentiable
{
    typealias Differential = Bits;
    uint word;
    static Bits dzero() { return { 0u }; }
    static Bits dadd(Bits a, Bits b) { return { asuint(asfloat(a.word) + asfloat(b.word)) }; }
}
[ForwardDerivative(packForward)] Bits pack(float x) { return { asuint(x) }; }
DifferentialPair<Bits> packForward(DifferentialPair<float> x) { return diffPair(pack(x.p), pack(x.d)); }
[ForwardDerivative(unpackForward)] float unpack(Bits b) { return asfloat(b.word); }
DifferentialPair<float> unpackForward(DifferentialPair<Bits> b) { return diffPair(unpack(b.p), unpack(b.d)); }
Bits same(Bits b) { return b; }

[Differentiable] float f(float x) { return unpack(same(pack(x))); } //! error `same` is not differentiable

RWStructuredBuffer<float> result;
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { result[0] = fwd_diff(f)(diffPair(result[1], 1)).d; }
