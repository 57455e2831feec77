[Differentiable]
float power(float x, int n)
{
    float p = 1;
    for (int i = 0; i < n; i++)
        p = p * x;
    return p;
}

[Differentiable]
float square(float t)
{
    return t * t;
}

[Differentiable]
float rows(float v[12])
{
    float sum = 0;
    for (int i = 0; i < 3; i++)
    {
        [ForceUnroll]
        for (int j = 0; j < 4; j++)
        {
            if (j > i) break;
            sum += square(v[4 * i + j]);
        }
    }
    return sum;
}
