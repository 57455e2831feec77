// A store to one part of an element takes that part's adjoint, and leaves the others.
//! buffer y = 0 0 0 0
//! buffer dy = 1 10 100 1000
//! buffer o = 0
//! expect dy = 1 0 100 0
//! expect o = 1060
import ombre;
struct Pair : IDifferentiable { float2 a, b; }
RWDiffBuffer<Pair> y;
RWStructuredBuffer<float> o;
[Differentiable] void f(float x) { y[0].a.y = x * x; y[0].b[1] += x; y[0].b.y = x; }
[shader("compute")] [numthreads(1, 1, 1)] void computeMain() { var x = diffPair(3.0); bwd_diff(f)(x); o[0] = x.d; }
