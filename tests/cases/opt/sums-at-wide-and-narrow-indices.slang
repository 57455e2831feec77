// Lanes compare 64-bit and 16-bit indices in words.
//! buffer input = 1
//! buffer sums zeros 42
//! tolerance 0 0
//! expect sums = 0 903 15 21 27 33 51 57 63 69 87 93 99 105 123 129 135 141 159 165 171 177 195 201 207 213 231 237
//! expect sums = 243 249 42 43 44 45 10 30 60 60 53 36 9 0
StructuredBuffer<float> input;
uniform Atomic<float>* sums;

[shader("compute")] [numthreads(43, 1, 1)]
void computeMain(int t: SV_DispatchThreadID)
{
    uint64_t row = uint64_t(input[0]);
    sums[row].add(t);
    for (int k = 0; k < 4; k++)
        sums[4 * int64_t(t / 6) - int64_t(row) + 3 + k].add(t + k);
    for (uint16_t k = 0; k < 3; k++)
        sums[uint16_t(t / 10) + k + uint16_t(34)].add(k + 1);
}
