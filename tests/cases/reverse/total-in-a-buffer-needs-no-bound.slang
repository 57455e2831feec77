// c[i] gains w[k]² x for each k below 100, with w[k] = k % 3, and then c[j] is doubled each 50 steps.
// In the first thread i is j, so c = 4 c + (4 S + 2 T) x, where S = 81 and T = 84 sum the two halves.
// In the second they differ, and c[i] gains 165 x. The third thread writes nothing. The values end as they began.
//! buffer c.values = 1 2 3 4
//! buffer c.gradients = 1 10 100 1000
//! buffer result = 100 0 0 0
//! expect c.values = 1 2 3 4
//! expect c.gradients = 4 10 400 1000
//! expect result = 100 492 1650 0
import ombre;
RWDiffBuffer<float> c;
RWStructuredBuffer<float> result;

[Differentiable] void accumulate(float x, int i, int j, int count)
{
    for (int start = 0; start < count; start += 50)
    {
        if (i > 1) continue;
        for (int k = start; k < min(start + 50, count); k++)
            if (k % 3 != 0) c[i] += (k % 3) * (k % 3) * x;
        c[j] *= 2;
    }
}

[numthreads(3, 1, 1)] void computeMain(int i : SV_GroupIndex)
{
    var x = diffPair(0.5);
    bwd_diff(accumulate)(x, i, 2 * i, int(result[0]));
    result[1 + i] = x.d;
}
