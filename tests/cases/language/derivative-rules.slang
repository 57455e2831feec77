// Rules named from either side, for generics, overloads, methods and accessors.
//! buffer result zeros 7
import imports.output;

[ForwardDerivative(scaledForward)] T scaled<T : __BuiltinFloatingPointType, let K : int>(T x) { return x * T(K); }
DifferentialPair<T> scaledForward<T : __BuiltinFloatingPointType, let K : int>(DifferentialPair<T> x)
{
    return diffPair(x.p * T(K), x.d * T(K * 100));
}
float stepped(float x) { return floor(x); }
float stepped(float x, float y) { return floor(x + y); }
[BackwardDerivativeOf(stepped)] void throughOne(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 2 * d); }
[BackwardDerivativeOf(stepped)] void throughTwo(inout DifferentialPair<float> x, inout DifferentialPair<float> y, float d)
{
    updateDiff(x, 3 * d);
    updateDiff(y, 4 * d);
}
struct Spring : IDifferentiable
{
    float k;
    [BackwardDerivative(forceBackward)] float force(float x) { return k * x; }
    static void forceBackward(inout DifferentialPair<Spring> self, inout DifferentialPair<float> x, float d)
    {
        self = diffPair(self.p, Spring(10 * d));
        x = diffPair(x.p, 20 * d);
    }
    [Differentiable] float energy(float x) { return k * x * x; }
}
[Differentiable] float f(float x) { return stepped(x) + stepped(x, x) + Spring(x).force(x); }
[BackwardDerivative(maybeBackward)] Optional<float> maybe(float x) { return x; }
void maybeBackward(inout DifferentialPair<float> x, Optional<float> d) { x = diffPair(x.p, d.hasValue ? 5 * d.value : 0); }
[Differentiable] float g(float x) { return maybe(x).value; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(fwd_diff(scaled<float, 3>)(diffPair(1.0, 1.0)).d);
    //! expect result = 300
    var x = diffPair(late(1.5));
    bwd_diff(f)(x, 1);
    put(x.d);
    //! expect result = 39
    var spring = diffPair(Spring(2));
    bwd_diff(Spring.energy)(spring, x, 1);
    put(spring.d.k); put(x.d); put(fwd_diff(spring.p.energy)(diffPair(3.0, 1.0)).d);
    //! expect result = 2.25 6 12
    bwd_diff(g)(x, 1);
    put(x.d);
    //! expect result = 5
}
