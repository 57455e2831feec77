// A rule labels the adjoint that passes it.
//! buffer data = 3
//! print 2% of 50% off is 3, by x
//! expect data = 18
RWStructuredBuffer<float> data;

float labelled(NativeString label, float x) { return x; }

[BackwardDerivativeOf(labelled)]
void show(NativeString label, inout DifferentialPair<float> x, float adjoint)
{
    printf("%d%% of %s is %d, by %s\n", 2, label, int(adjoint), "x");
    x = diffPair(x.p, adjoint);
}

[Differentiable] float f(float x) { return 3 * labelled("50% off", x * x); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(data[0]);
    bwd_diff(f)(x, 1.0);
    data[0] = x.d;
}
