float twice(float t) { return 2 * t; }

[Differentiable]
float stopped(float x, float y, no_diff float k)
{
    float a = detach(x) * x;
    float b = no_diff twice(x);
    float c = floor(x) + saturate(x);
    float d = min(x, y);
    return a + 2 * b + 3 * c + k * d;
}

[Differentiable]
float hinge(float x)
{
    float least = 0;
    float sum = 0;
    for (int i = 0; i < 4; i++)
    {
        sum += i * max(x - i, least);
    }
    return sum;
}

[Differentiable]
float weighted(no_diff float* weights, float x)
{
    float sum = 0;
    for (int i = 0; i < 3; i++)
    {
        float w = weights[i];
        sum = sum * x + w;
    }
    return sum;
}
