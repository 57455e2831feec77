import power;

RWStructuredBuffer<float> values;

[shader("compute")] [numthreads(3, 1, 1)]
void slope(uint i : SV_DispatchThreadID)
{
    var x = diffPair(values[i]);
    bwd_diff(cube)(x, 1);
    values[i] = x.d;
}
