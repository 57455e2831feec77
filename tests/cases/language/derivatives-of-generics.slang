// Derivatives pass through constraints, packs, lambdas and the library's own generics.
//! buffer result zeros 13
import imports.output;

[Differentiable] T cubic<T : IFloat>(T x) { return x * x * x; }
[Differentiable] float product<each T : __BuiltinFloatingPointType>(expand each T values)
{
    float all = 1;
    expand all *= __realCast<float>(each values);
    return all;
}
[Differentiable] float apply<F : IDifferentiableFunc<float, float> & IDifferentiable>(F f, float x) { return f(f(x)); }
[Differentiable] float captured(float x) { return apply((float y) => y * x, x); }
[Differentiable] float summed<A : IArray<float> & IDifferentiable>(A values) { return values[0] * values[1]; }
[Differentiable] float chosen(float x) { return select(x > 0, makeTuple(x * x, x), makeTuple(x, x))._0; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(fwd_diff(cubic)(diffPair(float2(1, 2), float2(1, 1))).d);
    //! expect result = 3 12
    var a = diffPair(late(2.0));
    var b = diffPair(3.0h);
    bwd_diff(product)(a, b, 1);
    put(a.d); put(b.d);
    //! expect result = 3 2
    bwd_diff(captured)(a, 1);
    put(a.d);
    //! expect result = 12
    var v = diffPair(float2(3, 4));
    bwd_diff(summed)(v, 1);
    put(v.d); put(fwd_diff(chosen)(diffPair(3.0, 1.0)).d);
    //! expect result = 4 3 6
    put(fwd_diff(dot)(diffPair(float2(1, 2), float2(1, 0)), diffPair(float2(5, 7))).d);
    //! expect result = 5
    put(fwd_diff(max)(diffPair(float2(1, 9), float2(2, 3)), diffPair(float2(5, 7))).d);
    //! expect result = 0 3
    let twice = diffPair(diffPair(2.0, 1.0), diffPair(1.0, 0.0));
    put(fwd_diff(fwd_diff(cubic<float>))(twice).d.d);
    //! expect result = 12
}
