// A tile stages what its threads have computed, and each of them then walks through all of it.
//! buffer sums zeros 80
//! tolerance 0 0
//! expect sums = 145 175 163 136 155 285 208 112 301 176 111 200 217 94 159 209 727 851 832 3 82 41 307 356 823 307
//! expect sums = 706 180 294 262 832 951 530 27 0 975 161 413 0 542 392 989 113 968 795 85 798 818 303 361 204 202
//! expect sums = 685 610 922 860 108 909 755 859 464 630 960 86 746 586 459 288 363 851 650 816 172 539 93 227 459
//! expect sums = 341 71 129
RWStructuredBuffer<Atomic<float>> sums;
groupshared uint staged[64];

[shader("compute")] [numthreads(8, 8, 1)]
void computeMain(uint t: SV_GroupIndex)
{
    uint x = t + 1;
    for (int batch = 0; batch < 3; batch++)
    {
        GroupMemoryBarrierWithGroupSync();
        staged[t] = x % 16;
        GroupMemoryBarrierWithGroupSync();
        for (uint j = 0; j < 40 + t % 9; j++)
        {
            x += staged[j];
            for (int round = 0; round < 3; round++)
            {
                x ^= x << 13;
                x ^= x >> 17;
                x ^= x << 5;
            }
            if (x % 3 == 0)
                sums[staged[j]].add(1);
        }
    }
    sums[16 + t].add(x % 1000);
}
