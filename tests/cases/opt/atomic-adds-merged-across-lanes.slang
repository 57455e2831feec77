// Merged adds give the plain sums: with shared, partly shared and distinct addresses, in branches, in ragged loops and in a
// subgroup that is not full. An add whose result is used stays where it is.
//! buffer input = 0
//! buffer result zeros 40
//! expect result = 2415 2485 2555 2625 2695 2765 2835 2905 2975 3045 3115 46 92 138 66 132 210 420 354 708 498 996 642 1284 645 1290 60 50 40 30 20 10 0 350 2 2 2 2 2 70
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> result;

[shader("compute")] [numthreads(70, 1, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    int t = id.x, base = int(input[0]);
    for (int k = 0; k < 11; k++)
        result[base + k].add(t + k);
    if (t % 3 != 0)
        for (int k = 0; k < 3; k++)
            result[base + 11 + k].add(k + 1);
    for (int k = 0; k < 2; k++)
        result[14 + 2 * (t / 12) + k].add(t * (k + 1));
    for (int i = 0; i < t % 7; i++)
    {
        result[26 + i].add(1);
        result[33].add(i);
    }
    if (t < 5)
        result[34 + t].add(2);
    if (result[39].add(1) >= 70)
        result[0].add(1000);
}
