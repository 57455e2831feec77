// Those that a thread cannot hold are summed across lanes in each iteration, and still added only after the loop.
//! buffer input = 0
//! buffer sums zeros 70
//! tolerance 0 0
//! expect sums = 0 2352 4704 7056 9408 11760 14112 16464 18816 21168 23520 25872 28224 30576 32928 35280 37632
//! expect sums = 39984 42336 44688 47040 49392 51744 54096 56448 58800 61152 63504 65856 68208 70560 72912 75264
//! expect sums = 77616 79968 82320 84672 87024 89376 91728 94080 96432 98784 101136 103488 105840 108192 110544
//! expect sums = 112896 115248 117600 119952 122304 124656 127008 129360 131712 134064 136416 138768 141120 143472
//! expect sums = 145824 148176 150528 152880 155232 157584 159936 162288
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> sums;

[shader("compute")] [numthreads(43, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    for (int i = 0; i <= t % 4; i++)
    {
        [ForceUnroll]
        for (int k = 0; k < 70; k++)
            sums[int(input[0]) + k].add((t + i) * k);
    }
}
