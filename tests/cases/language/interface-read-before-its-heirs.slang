// IFloat is the first interface that is needed here, and the import's extensions ask about one that inherits from it.
//! buffer result = 3 0
//! expect result = 9 6
import ombre;

[Differentiable] T squared<T : IFloat>(T a) { return a * a; }

RWStructuredBuffer<float> result;

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(squared<float>)(x, 1.0);
    result[0] = squared(x.p);
    result[1] = x.d;
}
