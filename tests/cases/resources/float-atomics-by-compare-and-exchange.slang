//! flags -no-float-atomics
//! groups 4
//! buffer totals = 0 100 -100
//! buffer pointed = 0.5
//! buffer wide:double = 1e-10
//! tolerance 1e-14 0
//! expect totals = 2016 0 63
//! expect pointed = 64.5
//! expect wide:double = 64.0000000001

struct Totals { Atomic<float> sum; Atomic<float> least; Atomic<float> most; }

RWStructuredBuffer<Totals> totals;
uniform Atomic<float>* pointed;
RWStructuredBuffer<Atomic<double>> wide;

[numthreads(16, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    totals[0].sum.add(id);
    totals[0].least.min(id);
    totals[0].most.max(id);
    pointed[0].add(1);
    wide[0].add(1);
}
