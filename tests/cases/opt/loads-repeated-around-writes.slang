// A load is made again after a store at another index that may be the same, an atomic, a barrier or a loop's back edge.
//! buffer data = 1 0 0 0 0 0 0
//! expect data = 32 2 5 7 11 56 4
RWStructuredBuffer<float> data;
groupshared float relay[2];

[shader("compute")] [numthreads(2, 1, 1)]
void computeMain(uint t: SV_DispatchThreadID)
{
    relay[t] = 3;
    float before = relay[t];
    GroupMemoryBarrierWithGroupSync();
    relay[1 - t] = 7;
    GroupMemoryBarrierWithGroupSync();
    float after = relay[t];
    if (t != 0)
        return;
    data[6] = after - before;
    data[1] = data[0] + data[0];
    if (data[0] > 0)
        data[t] = 5;
    data[2] = data[0];
    InterlockedAdd(data[0], 2.0);
    data[3] = data[0];
    float sum = data[0] - 7;
    data[0] = 4;
    data[4] = data[0] + 7;
    [loop]
    for (int i = 0; i < 3; i++)
    {
        data[0] *= 2;
        sum += data[0];
    }
    data[5] = sum;
}
