// An add that waits to be merged still happens before its own thread reads that memory.
//! buffer input = 2
//! buffer result zeros 3
//! expect result = 5 2 5
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    InterlockedAdd(result[0], input[0]);
    result[1] = result[0];
    for (int i = 0; i < 3; i++)
        InterlockedAdd(result[0], 1.0);
    result[2] = result[0];
}
