// Sliding windows in a ByteAddressBuffer: ragged and backward, and in two dimensions with iterations skipped.
//! buffer input = 0
//! buffer sums zeros 102
//! tolerance 0 0
//! expect sums = 70 76 55 60 40 44 26 29 14 16 5 6 196 202 145 150 100 104 62 65 32 34 11 12 322 328 235 240 160
//! expect sums = 164 98 101 50 52 17 18 448 454 325 330 220 224 134 137 68 70 23 24 152 155 77 79 26 27 2 6 9 12 0
//! expect sums = 18 21 24 27 0 33 36 39 42 0 32 42 54 75 21 87 93 69 105 36 117 96 28 48 51 54 38 0 63 66 69 72 0
//! expect sums = 78 81 84 87 0 31 0 0 0 0
StructuredBuffer<float> input;
RWByteAddressBuffer sums;

[shader("compute")] [numthreads(27, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    for (int back = 0; back <= t % 6; back++)
        for (int c = 0; c < 2; c++)
            sums.InterlockedAddF32(4 * (2 * (t - back) + c), t * (back + 1) + c);
    [loop]
    for (int tap = 0; tap < 6; tap++)
    {
        int x = t % 16 + tap % 3 - 1;
        if (x >= 0 && x < 16 && (t + tap) % 5 != 0)
            sums.InterlockedAddF32(4 * (54 + (t / 16 + tap / 3) * 16 + x), t + tap);
    }
}
