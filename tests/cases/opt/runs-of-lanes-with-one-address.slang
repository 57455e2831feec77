// Runs are short, longer than a subgroup, broken by lanes that are not there, and apart though their addresses are equal.
//! buffer input = 0
//! buffer sums zeros 60
//! tolerance 0 0
//! expect sums = 10 15 20 35 40 45 60 65 70 85 90 95 110 115 120 135 140 145 160 165 170 185 190 195 123 126 129 19
//! expect sums = 418 817 8 176 344 16 352 688 145 145 145 445 445 445 82 82 82 11 20 29 13 23 33 16 28 40 14 24 34
//! expect sums = 2 3 4
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> sums;

[shader("compute")] [numthreads(43, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    for (int k = 0; k < 3; k++)
    {
        sums[3 * (t / 5) + k].add(t + k);
        sums[27 + 3 * (t * t / 7 % 3) + k].add(1 + k * t);
        if (t % 4 != 1)
            sums[36 + 3 * (t / 20) + k].add(t);
    }
    for (int i = 0; i < t % 3; i++)
        for (int k = 0; k < 3; k++)
            sums[45 + 3 * ((t + 5 * i) / 11) + k].add(i + 1 + k);
}
