// Near zero, each step takes 1 + c x^2 to 1 + 1.5 (c + 1) x^2. Two give 3.75 x^2, whose second derivative is 7.5.
//! buffer result = 0 2
//! expect result = 7.5 7.5
RWStructuredBuffer<float> result;

[Differentiable] float energy(float x, int n)
{
    float y = 1;
    for (int i = 0; i < n; i++) y = pow(y + x * x, 1.5);
    return y;
}

[Differentiable] float slope(float x, int n)
{
    var pair = diffPair(x);
    bwd_diff(energy)(pair, n, 1.0);
    return pair.d;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    let n = int(result[1]);
    result[0] = fwd_diff(slope)(diffPair(x.p, 1.0), n).d;
    bwd_diff(slope)(x, n, 1.0);
    result[1] = x.d;
}
