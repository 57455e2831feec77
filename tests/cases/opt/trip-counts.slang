// Unrolled loops run as often as they say, for each kind of test and step.
//! buffer input = 1
//! buffer result zeros 8
//! expect result = 4 3 5 4 3 2 6 1
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    for (int i = 0; i < 10; i += 3) result[0] += 1;
    for (int i = 10; i > 1; i -= 3) result[1] += 1;
    for (uint i = 4; i != uint(-1); i--) result[2] += 1;
    for (int i = -3; i <= 0; i++) result[3] += 1;
    for (int i = 0; i < 3u; i++) result[4] += 1;
    for (int i = 0; i < 8; i++)
    {
        if (i > input[0]) break;
        result[5] += 1;
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < i; j++) result[6] += 1;
    int k = 5;
    do result[7] += 1; while (k++ < 3);
}
