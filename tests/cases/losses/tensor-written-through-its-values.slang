// A tensor's values are tied to its gradients, under each of their names. `_primal` and `primal` read constants.
//! buffer t.values = 0 0 5
//! buffer t.gradients zeros 3
//! set t._shape = 3
//! buffer view.values = 7
//! buffer view.gradients zeros 1
//! set view._layout = 1 0 0 0 0 1 0 0 0 0 1
//! buffer o zeros 4
//! expect o = 0 6 5 7
import slangpy;
RWDiffTensor<float, 1> t;
DiffTensorView view;
RWStructuredBuffer<float> o;

[Differentiable] float overwrite(float x) { t[0] = x * x; t.values[0] = 1; return t[0]; }
[Differentiable] float scatter(float x) { InterlockedAdd(t.values[1], x * x); return t[1]; }
[Differentiable] float byPrimal(float x) { t[0] = x * x; t._primal[0] = 1; return t[0] + x * t._primal[2]; }
[Differentiable] float byView(float x) { return x * view.primal[0]; }

#define SLOPE(at, f) { var x = diffPair(3.0); bwd_diff(f)(x, 1.0); o[at] = x.d; }
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { SLOPE(0, overwrite) SLOPE(1, scatter) SLOPE(2, byPrimal) SLOPE(3, byView) }
