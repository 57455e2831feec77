// Going back through the branch runs its loop again, which must see the array as it was before the branch.
//! check --samples 9 --range n=1:3 --range gate=0:1
[Differentiable]
float throughResult(float xs[20], float gate, int n)
{
    float carried = xs[n];
    if (gate > 0)
    {
        for (int i = 0; i < n; i++)
        {
            carried *= xs[i % 2];
            xs[i % 2] = sin(carried);
        }
        carried = sin(carried);
    }
    return carried + xs[n % 2];
}

[Differentiable]
float throughInnerArray(float xs[20], float gate, int n)
{
    float result = 0;
    if (gate > 0)
    {
        float seen[20] = {};
        for (int i = 0; i < n; i++)
        {
            seen[i] = xs[i % 2];
            xs[i % 2] = sin(3 * seen[i]);
        }
        result = sin(seen[n - 1]);
    }
    return result + xs[n % 2];
}

[Differentiable]
float overwrittenAfterwards(float xs[20], float gate, int n)
{
    float carried = 1;
    if (gate > 0)
    {
        for (int i = 0; i < n; i++)
            carried = sin(carried * xs[i]);
        carried = sin(carried);
    }
    xs[n - 1] = carried;
    return xs[0] * carried;
}

// The array that the loop fills is read by another loop.
[Differentiable]
float throughSecondLoop(float xs[20], float gate, int n)
{
    float result = 0;
    if (gate > 0.1)
    {
        float seen[20] = {};
        if (gate > 0.2)
        {
            for (int i = 0; i < n; i++)
            {
                seen[i] = xs[i % 2];
                xs[i % 2] = sin(3 * seen[i]);
            }
        }
        for (int i = 0; i < n; i++)
            result += sin(seen[i]);
    }
    return result + xs[n % 2];
}
