[BackwardDerivative(squareBack)]
float square(float x) { return x * x; }

void squareBack(inout DifferentialPair<float> x, float seed)
{
    float slope = 2 * x.p;
    printf("slope %g\n", slope);
    x = diffPair(x.p, slope * seed);
}

[Differentiable]
float scaled(float x)
{
    float y = square(x);
    return 5 * y;
}

[Differentiable]
float cube(float x) { return x * x * x; }

[Differentiable]
float slopeOfCube(float x)
{
    return fwd_diff(cube)(diffPair(x, 1.0)).d;
}
