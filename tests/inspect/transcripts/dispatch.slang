import ombre;

DiffBuffer<float> weights;
RWStructuredBuffer<float> slopes;

[Differentiable]
float term(float x, uint id)
{
    float w = weights[id % 2];
    return w * x * x;
}

[shader("compute")] [numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    var x = diffPair(float(id));
    if (id != 6) bwd_diff(term)(x, id, 1);
    slopes[id] = x.d;
}
