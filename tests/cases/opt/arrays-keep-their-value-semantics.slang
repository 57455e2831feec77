// A copy of an array does not follow its source, however the two are stored.
//! buffer input = 3 100
//! buffer result zeros 6
//! expect result = 3 1003 4 1003 24 99
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

float[100] doubled(float a[100])
{
    for (int i = 0; i < 100; i++)
        a[i] *= 2;
    return a;
}

float[100] reversed(float a[100])
{
    float b[100];
    for (int i = 0; i < 100; i++)
        b[99 - i] = a[i];
    return b;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    int at = int(input[0]);
    float a[100];
    for (int i = 0; i < int(input[1]); i++)
        a[i] = i;
    let before = a;
    a[at] += 1000;
    result[0] = before[at];
    result[1] = a[at];
    result[2] = doubled(a)[at - 1];
    result[3] = a[at];
    a = before;
    for (int i = 0; i < at; i++)
        a = doubled(a);
    result[4] = a[at];
    a = before;
    for (int i = 0; i < at; i++)
        a = reversed(a);
    result[5] = a[at - 3];
}
