// A loop clears what it carries, as a reverse sweep does, and lanes then skip their adds at different iterations.
//! buffer input = 0
//! buffer sums zeros 45
//! tolerance 0 0
//! expect sums = 3 8 7 16 19 16 37 22 36 27 44 31 52 55 40 85 46 72 51 80 55 88 91 64 133 70 108 75 116 79 124 127
//! expect sums = 0 0 0 0 0 0 0 0 1892 1232 630 0 0
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> sums;

[shader("compute")] [numthreads(43, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    float seed = t + 1;
    [loop]
    for (int i = 0; i < 5; i++)
    {
        sums[(t * 3 + i) / 4].add(seed);
        sums[40 + i].add(2 * seed);
        if (i >= t % 3)
            seed = 0;
    }
}
