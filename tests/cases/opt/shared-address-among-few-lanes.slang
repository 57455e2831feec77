// A loop within a branch adds to shared addresses, with all of a subgroup there, with some, and with one lane.
//! buffer input = 2
//! buffer sums zeros 38
//! tolerance 0 0
//! expect sums = 0 325 650 975 1300 1625 1950 2275 2600 2925 3250 3575 3900 4225 4550 4875 5200 5525 5850 19 344
//! expect sums = 669 994 1319 1644 1969 2294 2619 2944 3269 3594 3919 4244 4569 4894 5219 5544 5869
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> sums;

[shader("compute")] [numthreads(37, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    if (t % 3 != 0 && (t < 8 || t >= 16) && t != 35)
        return;
    for (int i = 0; i < int(input[0]); i++)
    {
        [ForceUnroll]
        for (int k = 0; k < 19; k++)
            sums[19 * i + k].add(t * k + i);
    }
}
