// Past some depth, exits and arms no longer nest. Each function is k * x^2 for k below 100, and else x.
//! buffer input = 0 15 16 17 64 99 100
//! buffer result zeros 28
//! expect result = 0 0 0 0  90 90 90 90  96 96 96 96  102 102 102 102  384 384 384 384  594 594 594 594  1 1 1 1
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

#define TEN(F, n) F(n) F(n + 1) F(n + 2) F(n + 3) F(n + 4) F(n + 5) F(n + 6) F(n + 7) F(n + 8) F(n + 9)
#define FIFTY(F, n) TEN(F, n) TEN(F, n + 10) TEN(F, n + 20) TEN(F, n + 30) TEN(F, n + 40)
#define ARM(n) if (k == n) y = (n) * pow(exp(log(x)), 2); else
#define CASE(n) case n: y = (n) * pow(exp(log(x)), 2); break;
#define RETURN(n) if (k == n) return (n) * square;
#define CONTINUE(n) if (k == n) { y += (n) * exp(log(x)) * x / 2; continue; }

[Differentiable]
float arms(float x, int k)
{
    float y;
    FIFTY(ARM, 0) FIFTY(ARM, 50) y = x;
    return y;
}

[Differentiable]
float cases(float x, int k)
{
    float y = x;
    switch (k) { FIFTY(CASE, 0) FIFTY(CASE, 50) }
    return y;
}

[Differentiable]
float returns(float x, int k)
{
    float late;
    float square = x * x;
    FIFTY(RETURN, 0)
    late = exp(log(x));
    square = late * late;
    FIFTY(RETURN, 50)
    return late;
}

[Differentiable]
float continues(float x, int k)
{
    float y = 0;
    for (int i = 0; i < 2; i++)
    {
        FIFTY(CONTINUE, 0) FIFTY(CONTINUE, 50)
        y += x / 2;
    }
    return y;
}

[shader("compute")] [numthreads(7, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    int k = int(input[id]);
    DifferentialPair<float> x[4];
    for (int i = 0; i < 4; i++) x[i] = diffPair(3 + input[0]);
    bwd_diff(arms)(x[0], k, 1);
    bwd_diff(cases)(x[1], k, 1);
    bwd_diff(returns)(x[2], k, 1);
    bwd_diff(continues)(x[3], k, 1);
    for (int i = 0; i < 4; i++) result[4 * id + i] = x[i].d;
}
