// Threads that share a lane leave loops at different times, take different branches, and have arrays of their own.
//! groups 2
//! buffer steps:uint = 3 1 5 2 7 4
//! buffer sums zeros 61
//! tolerance 0 0
//! expect sums = 267 635 50657 40232 70260 72464 91470 6 110181 71202 20089 50379 417 71571 80528 90985 30519 112357
//! expect sums = 20561 41208 30803 10303 71285 82265 20994 30199 10222 20204 10777 495 20309 36 10539 686 101981
//! expect sums = 10130 31639 40514 680 61145 20840 30959 91247 10887 30274 61947 879 50925 61199 41177 81668 60212
//! expect sums = 101480 61973 80292 40128 50846 60355 61479 81747 50095
RWStructuredBuffer<Atomic<float>> sums;
StructuredBuffer<uint2> steps;

[shader("compute")] [numthreads(16, 2, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    uint t = 2 * id.x + id.y;
    if (t >= 60)
        return;
    uint x = t + 1, n = 0, seen[5] = {};
    for (; n < 4 + t % 9; n++)
    {
        for (int round = 0; round < 200; round++)
        {
            x ^= x << 13;
            x ^= x >> 17;
            x ^= x << 5;
        }
        if (x % 11 == 0)
            break;
        if (x % 2 == 0)
            x = x * steps[x % 3].x + steps[x % 3].y;
        else
            seen[x % 5]++;
    }
    sums[1 + t].add(x % 1000 + 1000 * seen[t % 5] + 10000 * n);
    sums[0].add(n);
}
