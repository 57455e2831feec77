// Calls with the same arguments share their loops, unless what they read changes between them.
// With n = 3, power(x) is x^4 * scale[0]^3.
//! buffer input = 2 3
//! buffer scale = 1
//! buffer result zeros 10
//! expect result = 16 512 32 64 16 128 256 128 16 432
StructuredBuffer<float> input;
RWStructuredBuffer<float> scale;
RWStructuredBuffer<float> result;

[Differentiable]
float power(float x)
{
    float y = x;
    for (int i = 0; i < int(input[1]); i++)
        y = sqrt(y * y) * exp(log(x)) * scale[0];
    return y;
}

float slope(float x, float seed)
{
    var pair = diffPair(x);
    bwd_diff(power)(pair, seed);
    return pair.d;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    float x = input[0];
    result[0] = power(x);
    result[1] = slope(x, result[0]);
    for (int k = 1; k <= 2; k++)
        result[1 + k] = fwd_diff(power)(diffPair(x, float(k))).d;

    result[4] = power(x);
    scale[0] = 2;
    result[5] = power(x);
    result[6] = slope(x, 1);

    // The second takes the first one's result.
    result[7] = fwd_diff(power)(diffPair(x, power(x) / 256)).d;
    scale[0] = 1;
    result[8] = power(x);
    result[9] = slope(input[1], 4);
}
