// Only the lanes that take a branch load the address, which is far out of bounds in an iteration where none does.
//! buffer input = 0
//! buffer sums zeros 33
//! tolerance 0 0
//! expect sums = 369 387 405 423 441 459 477 495 513 705 739 773 807 841 875 909 943 977 739 774 809 844 879 914
//! expect sums = 949 984 1019 0 14 14 0 154 140
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> sums;
groupshared int ids[6];

[shader("compute")] [numthreads(43, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    if (t < 6)
        ids[t] = t == 3 ? 100000000 : t * 2 % 3;
    GroupMemoryBarrierWithGroupSync();
    [loop]
    for (int j = 0; j < 6; j++)
    {
        if ((t + j) % 5 < 2 && j != 3)
        {
            int at = 9 * ids[j];
            for (int k = 0; k < 9; k++)
                sums[at + k].add(t + k);
        }
        if (t * j % 3 == 1)
        {
            if (t > 20)
                sums[27 + ids[j]].add(1);
            else
                sums[30 + ids[j]].add(t);
        }
    }
}
