// Counters, flags and floats that all lanes share keep their values: with loads at the counter and without, in a ragged
// loop, and between barriers.
//! buffer input = 1 2 3 4
//! buffer result zeros 11
//! expect result = 1201 1309 1417 1525 1633 1741 1849 1957 2065 2173 2281
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;
groupshared float ring[11];

[shader("compute")] [numthreads(11, 1, 1)]
void computeMain(uint t: SV_GroupIndex)
{
    float sum = 0, step = 0;
    bool isEven = true;
    [loop]
    for (int i = 100; i > 0; i -= 2)
    {
        step += 1;
        sum += isEven ? step : 2 * t;
        isEven = !isEven;
    }
    [loop]
    for (uint k = 0; k < 200; k++)
        sum += input[k % 4];
    [loop]
    for (int j = 0; j < 100; j++)
    {
        if (j == t)
            break;
        sum += 3 * input[0];
    }
    [loop]
    for (int turn = 0; turn < 11; turn++)
    {
        ring[t] = t;
        GroupMemoryBarrierWithGroupSync();
        sum += ring[(t + turn) % 11] * t + (turn == 0 ? 76 : 0);
        GroupMemoryBarrierWithGroupSync();
    }
    result[t] = sum;
}
