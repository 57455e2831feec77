// An infinity is all whole part.
//! buffer result = 1 0
//! expect result = inf 0
RWStructuredBuffer<float> result;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    float whole;
    result[1] = modf(result[0] / result[1], whole);
    result[0] = whole;
}
