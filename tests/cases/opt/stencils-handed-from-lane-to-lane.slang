// Taps that neighbouring lanes share: cut off at the ends of rows, clamped, and running backward with lanes missing.
//! buffer input = 0
//! buffer sums zeros 178
//! tolerance 0 0
//! expect sums = 4 10 20 35 50 65 80 95 110 125 140 155 170 185 184 166 100 170 260 275 290 305 320 335 350 365 380
//! expect sums = 395 410 425 408 358 196 330 500 515 530 545 560 575 590 562 490 373 210 0 0 0 -199 3 6 9 12 15 18
//! expect sums = 21 24 27 30 33 36 39 42 45 48 51 54 57 60 63 66 69 72 75 78 81 84 87 90 93 96 99 102 105 108 111
//! expect sums = 114 685 42 42 83 84 123 126 120 123 79 82 76 78 73 74 108 111 105 108 102 105 99 102 65 68 62 64
//! expect sums = 59 60 87 90 84 87 81 84 78 81 51 54 48 50 45 46 66 69 63 66 60 63 57 60 37 40 34 36 31 32 45 48 42
//! expect sums = 45 39 42 36 39 23 26 20 22 17 18 24 27 21 24 18 21 15 18 9 12 6 8 3 4 3 6 1 4 0 2
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> sums;

[shader("compute")] [numthreads(43, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    for (int d = -2; d <= 2; d++)
    {
        int x = t % 16 + d;
        if (x >= 0 && x < 16)
            sums[t / 16 * 16 + x].add(t * (d + 3));
    }
    for (int d = -1; d <= 1; d++)
        sums[48 + clamp(t + d, 0, 39)].add(t + 100 * d);
    if (t % 7 == 3)
        return;
    for (int d = 0; d < 3; d++)
        for (int c = 0; c < 2; c++)
            sums[88 + 2 * (42 - t + d) + c].add(t + d * c);
}
