[Differentiable]
float pick(float x, float y)
{
    float z = x * y;
    if (z > 1)
        return z * z;
    float same = z;
    z = z + y;
    return 3 * z + same;
}

[Differentiable]
double widths(double x, half h, int64_t n)
{
    bool far = n < -4000000000;
    return far ? x * x * h : x;
}
