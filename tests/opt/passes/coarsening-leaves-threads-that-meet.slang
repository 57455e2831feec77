// A thread that waits for the others cannot do their work in turns.
RWStructuredBuffer<Atomic<float>> sums;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    GroupMemoryBarrierWithGroupSync();
    for (int k = 0; k < 4; k++)
        sums[k].add(t);
}

/* Pass: thread coarsening
It finds nothing to do.
*/
