// What a lane computed in its last iteration survives the iterations that other lanes go on to make.
//! buffer input = 1 2 3 4
//! buffer result zeros 8
//! expect result = 2 3 6 7 14 15 30 31
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint lane : SV_DispatchThreadID)
{
    float x = input[0], doubled;
    int i = 0;
    do
    {
        doubled = 2 * x;
        x = doubled + 1;
    } while (++i < int(input[lane]));
    result[2 * lane] = doubled;
    result[2 * lane + 1] = x;
}
