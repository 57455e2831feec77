// Threads that store different components of one element keep all of them, and each takes its own adjoint.
//! buffer plain.values = 0 0 0 0
//! buffer y.values = 0 0 0 0
//! buffer y.gradients = 1 10 100 1000
//! buffer o = 0 0 0 0
//! set plain._shape = 1
//! set y._shape = 1
//! expect plain.values = 1 2 3 4
//! expect y.values = 1 4 9 16
//! expect o = 2 40 600 8000
import slangpy;
RWTensor<float4, 1> plain;
RWDiffTensor<float4, 1> y;
RWStructuredBuffer<float> o;
[Differentiable] void square(int channel, float x) { y[0][channel] = x * x; }
[shader("compute")] [numthreads(4, 1, 1)] void computeMain(int channel : SV_GroupIndex)
{
    plain[0][channel] = channel + 1;
    var x = diffPair(channel + 1.0);
    value_and_bwd_diff(square)(channel, x);
    o[channel] = x.d;
}
