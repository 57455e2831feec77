// Which thread's value wins depends on their order.
import ombre;
RWDiffBuffer<float> depth;
[Differentiable] void nearest(float z) { InterlockedMin(depth.values[0], z); } //! error depends on the order of threads

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var z = diffPair(1.0);
    bwd_diff(nearest)(z);
}
