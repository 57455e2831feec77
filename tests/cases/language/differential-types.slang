// Synthesised and written `Differential` types, with their `dzero` and `dadd`.
//! buffer result zeros 9
import imports.output;

struct Tagged<T : IDifferentiable, U> : IDifferentiable { U tag; T value; }
struct Slope : IDifferentiable { float unused; float dHeight; }
struct Hill { int id; float height; }
extension Hill : IDifferentiable
{
    typealias Differential = Slope;
    [DerivativeMember(Slope.dHeight)] extern float height;
}
[Differentiable] float f(Tagged<Hill, float> tagged) { return tagged.tag * tagged.value.height * tagged.value.height; }
T.Differential tripled<T : IDifferentiable>(T.Differential d) { return T.dadd(d, T.dadd(d, T.dadd(d, T.dzero()))); }
[Differentiable] float g(Optional<float> a, Optional<float> b) { return a.hasValue ? a.value * a.value : 0; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var pair = diffPair(Tagged<Hill, float>(2, Hill(1, late(3.0))));
    bwd_diff(f)(pair, 1);
    put(pair.d.value.dHeight); put(sizeof(Tagged<Hill, float>.Differential));
    //! expect result = 12 8
    put(tripled<Tagged<Hill, float>>(pair.d).value.dHeight); put(tripled<float2[1]>({ { 1, 2 } })[0]);
    //! expect result = 36 3 6
    var some = diffPair(Optional<float>(3));
    var nothing = diffPair<Optional<float>>(none);
    bwd_diff(g)(some, nothing, 1);
    put(some.d.hasValue); put(some.d.value); put(nothing.d.hasValue);
    //! expect result = 1 6 0
}
