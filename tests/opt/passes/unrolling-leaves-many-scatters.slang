// A driver is slowest to compile atomics at each lane's own address, so the array stays in memory.
RWStructuredBuffer<Atomic<float>> sums;
StructuredBuffer<uint> places;

[numthreads(1, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    static const float kWeights[96] = { 1, 2, 3 };
    for (int i = 0; i < 96; i++)
        sums[places[t + i]].add(kWeights[i]);
}

/* Pass: loop unrolling
It finds nothing to do.
*/
