// Lanes are in the same cell, in cells that touch, or not there at all.
//! buffer sums zeros 75
//! tolerance 0 0
//! expect sums = 0 28 56 4 125 246 5 163 321 4 125 246 2 58 114 8 98 188 24 264 504 25 248 471 17 210 403 9 129 249 4
//! expect sums = 78 152 11 208 405 10 189 368 11 165 319 11 109 207 2 78 154 10 180 350 11 214 417 12 189 366 7 75
//! expect sums = 143 6 70 134 11 103 195 7 96 185 8 103 198 3 37 71
RWStructuredBuffer<Atomic<float>> sums;

[shader("compute")] [numthreads(43, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    if (t % 7 == 3)
        return;
    int2 cell = int2(t / 3, t * t / 50) % 4;
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++)
            for (int c = 0; c < 3; c++)
                sums[3 * (5 * (cell.y + j) + cell.x + i) + c].add(t * c + i + 2 * j);
}
