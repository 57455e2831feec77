// A [ForceUnroll] loop has its count whether or not it may end early, so it needs no other bound. Its factors are 3, 4.
//! buffer result = 1 2 0
//! expect result = 12 4 _
RWStructuredBuffer<float> result;

[Differentiable]
float grow(float x)
{
    [ForceUnroll]
    for (int i = 0; i < 5; i++)
    {
        if (x > 10)
            return x;
        result[1] += 1;
        x *= result[1];
    }
    return 0;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(grow)(x, 1.0);
    result[0] = x.d;
}
