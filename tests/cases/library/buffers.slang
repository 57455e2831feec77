// Structured, byte-address and counted buffers.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! buffer pairs = 1 2 3 4 5 6
//! buffer bytes zeros 6
//! buffer appended zeros 2
//! buffer appendedCount zeros 1
//! buffer consumed = 3
//! buffer consumedCount zeros 1
//! expect appended = 5 6
//! expect verdict = 1 0 0
#include "checks.slangh"

StructuredBuffer<float2> pairs;
RWByteAddressBuffer bytes;
AppendStructuredBuffer<float> appended;
ConsumeStructuredBuffer<float> consumed;

struct Record
{
    float weight;
    float3 position;
}

float sumOf<A : IArray<float>>(A values)
{
    float sum = 0;
    for (int i = 0; i < values.getCount(); ++i) sum += values[i];
    return sum;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    uint count, stride;
    pairs.GetDimensions(count, stride);
    HOLDS(count == 3 && stride == 8 && pairs.getCount() == 3);
    NEAR(pairs.Load(1) + pairs[2], float2(8, 10));
    NEAR(sumOf(seed), 1);

    bytes.GetDimensions(count);
    HOLDS(count == 24);
    bytes.Store(0, 7u);
    bytes.Store3(4, uint3(8, 9, 10));
    HOLDS(bytes.Load4(0) == uint4(7, 8, 9, 10) && bytes.Load(U(8)) == 9 && bytes.Load2Aligned(8).y == 10);
    bytes.Store(4, Record(2.5, float3(1, 2, 3)));
    NEAR(bytes.Load<Record>(4).position, float3(1, 2, 3));
    NEAR(bytes.Load<float>(4), 2.5);

    appended.Append(5);
    appended.Append(6);
    NEAR(float2(consumed.Consume(), consumed.Consume()), float2(0, 0));
    consumed.GetDimensions(count, stride);
    HOLDS(count == 1 && stride == 4);
}
